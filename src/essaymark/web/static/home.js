import { api } from "./api.js";
import { busy, el, plural } from "./dom.js";
import { dropBox } from "./drop.js";

const COLUMNS = { id: "Ids", text: "Essays", score: "Marks" };

export function homeScreen({ classes, limits, folder }) {
  const columns = Object.keys(COLUMNS).map((name) => el("input", { name, autocomplete: "off" }));

  async function upload(files) {
    if (files.reduce((bytes, file) => bytes + file.size, 0) > limits.megabytes * 2 ** 20) {
      throw new Error(`That is over the limit of ${limits.megabytes} MB. Send the class in parts.`);
    }
    const form = new FormData();
    for (const file of files) form.append("files", file);
    for (const column of columns) form.append(column.name, column.value.trim());
    const { id } = await api("POST", "/classes", form);
    location.hash = `#/classes/${id}`;
  }

  function row(each) {
    const remove = el("button.quiet.danger", {
      "aria-label": `Delete ${each.name}`,
      onclick: () =>
        confirm(`Delete “${each.name}”? Its essays and your marks will be erased from essaymark for good.`) &&
        busy(remove, async () => {
          await api("DELETE", `/classes/${each.id}`);
          item.remove();
        }),
    }, "Delete");
    const item = el("li",
      el("a", { href: `#/classes/${each.id}` }, el("b", each.name),
        el("span.muted", `${plural(each.essays, "essay")}, ${each.marked} marked · added ${each.added}`)),
      remove);
    return item;
  }

  return {
    node: el("section.narrow",
      el("h1", "Mark twenty. Get the class back."),
      el("p.lead", "essaymark learns from the essays that you mark, suggests scores for the rest, and shows you which to check. Everything stays on this computer."),
      dropBox({
        id: "essays",
        title: "Drop the essays here, or click to choose",
        hint: `A Canvas or Moodle zip, a spreadsheet, or the documents themselves. Up to ${plural(limits.essays, "essay")} and ${limits.megabytes} MB.`,
        multiple: true,
        onFiles: upload,
      }),
      el("details", el("summary", "Name a spreadsheet’s columns, if they are not found"),
        el("div.columns", columns.map((input) => el("label", `${COLUMNS[input.name]} (--${input.name})`, input)))),
      classes.length > 0 && [el("h2", "Your classes"), el("ul.classes", classes.map(row))],
      el("p.small.kept", `Classes are kept in ${folder} until you delete them.`)),
  };
}
