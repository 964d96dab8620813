import { busy, el } from "./dom.js";

// A box that takes files by drop, click or keyboard.
export function dropBox({ id, title, hint, multiple = false, onFiles }) {
  const take = (files) => files.length && !input.disabled && busy(input, () => onFiles(files));
  const input = el("input", {
    type: "file",
    multiple,
    onchange() {
      take([...input.files]);
      input.value = "";
    },
  });
  const box = el("label.drop", {
    id,
    ondragover: () => box.classList.add("over"),
    ondragleave: () => box.classList.remove("over"),
    ondrop(event) {
      box.classList.remove("over");
      take([...event.dataTransfer.files]);
    },
  }, input, el("b", title), el("span.idle", hint), el("span.working", "Working…"));
  return box;
}
