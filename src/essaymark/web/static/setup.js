import { api } from "./api.js";
import { busy, el, plural } from "./dom.js";

const SCALES = { "1..4": "1 to 4", "1..6": "1 to 6", "0..10": "0 to 10", "0..20": "0 to 20", "0..100": "0 to 100", "F,D,C,B,A": "F to A" };

export function setupScreen(room) {
  const { state } = room;
  const name = el("input", { id: "name", value: state.name, required: true, maxlength: 100 });
  const scale = el("input", { id: "scale", value: state.scale, required: !state.has_model, autocomplete: "off", oninput: showChoice });
  const question = el("textarea", { id: "question", rows: 4 }, state.question);
  const choices = Object.entries(SCALES).map(([spec, label]) =>
    el("button", { type: "button", value: spec, onclick: () => ((scale.value = spec), showChoice()) }, label));
  const save = el("button.primary", state.ready ? "Save" : "Start marking");

  function showChoice() {
    for (const choice of choices) choice.setAttribute("aria-pressed", choice.value === scale.value);
  }

  function submit(event) {
    event.preventDefault();
    busy(save, async () => {
      await api("PUT", room.path, { name: name.value, scale: scale.value, question: question.value });
      location.hash = room.link("mark");
    });
  }

  showChoice();
  return {
    node: el("form.narrow", { onsubmit: submit },
      el("h1", `${plural(state.count, "essay")} read`),
      state.reading_notes.map((note) => el("p.note", note)),
      el("label.field", { for: "name" }, "Name of the class"), name,
      state.has_model ? el("p.note", "This class is scored by a trained model, which has its own scale and question.") : [
        el("label.field", { for: "scale" }, "Scale"),
        el("div.choices", choices), scale,
        el("p.small", "Or type your own: 0..25, or 1..5:0.5 for half points, or labels from lowest to highest with commas between. For a gradebook, use the assignment’s own points."),
        el("label.field", { for: "question" }, "The question ", el("span.muted", "(optional)")), question,
        el("p.small", "With the question, text that is copied from it earns no credit."),
      ],
      save),
  };
}
