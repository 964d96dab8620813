import { download } from "./api.js";
import { busy, el, fill, plural } from "./dom.js";
import { dropBox } from "./drop.js";

export function exportScreen(room) {
  const standing = el("div");
  const report = el("div", { id: "report", role: "status" });

  function button(label, what) {
    const node = el("button", { onclick: () => busy(node, () => download(`${room.path}/export/${what}`)) }, label);
    return node;
  }

  // The server may answer with a question, such as which assignment is meant.
  async function fillGradebook(file, answers) {
    const form = new FormData();
    for (const [name, value] of Object.entries({ file, ...answers })) form.append(name, value);
    try {
      const [done, ...notes] = await download(`${room.path}/gradebook`, form);
      fill(report, el("p.saved", done), notes.map((note) => el("p.note", note)));
    } catch (error) {
      const choice = ([label, answer]) =>
        el("button", { onclick: (event) => busy(event.target, () => fillGradebook(file, { ...answers, ...answer })) }, label);
      fill(report, el("p.note", error.message), el("p.actions", Object.entries(error.choices ?? {}).map(choice)));
    }
  }

  function update() {
    const count = (status) => room.state.essays.filter((essay) => essay.status === status).length;
    const blank = count("review") + count("waiting");
    fill(standing,
      el("p.lead", `${plural(count("marked"), "mark")} of your own and ${plural(count("scored"), "suggested score")} are ready.`),
      blank > 0 && el("p.note", `${plural(blank, "essay")} will stay blank in the gradebook until you give a mark. `,
        el("a", { href: room.link(room.state.enough_marks ? "review" : "mark") }, "Go to them")));
  }

  return {
    update,
    node: el("section.narrow",
      el("h1", "Export"), standing,
      el("div.card", el("h2", "Gradebook"),
        el("p", "Export the gradebook from Canvas, or the grading worksheet from Moodle. You get it back with the grades filled in and the rest unchanged."),
        dropBox({ id: "gradebook", title: "Drop the gradebook here, or click to choose", hint: "A .csv file", onFiles: ([file]) => fillGradebook(file) }),
        report),
      el("div.card", el("h2", "Feedback for students"),
        el("p", "A page for each student, with the score, next steps and corrections."),
        el("p.actions", el("a.button", { href: `${room.state.pages}/all`, target: "_blank" }, "Open all, to print"), button("Download as a zip", "feedback.zip"))),
      el("div.card", el("h2", "Table of scores"),
        el("p", "Every essay’s score and likely range, who gave it, and what to check."),
        el("p.actions", button("Excel", "scores.xlsx"), button("CSV", "scores.csv")))),
  };
}
