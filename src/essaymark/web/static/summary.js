// How far along the class is, and how far its scores can be trusted.

import { el, plural } from "./dom.js";

const MOST_BARS = 13;

export function trust(state) {
  if (state.mean_error == null) return el("p.small", { id: "trust" }, state.why_no_scores || state.caution);
  const error = (Math.ceil(10 * state.mean_error) / 10).toFixed(1);
  return el("div", { id: "trust" },
    el("p.figure", "Expected error ", el("b", error), state.labelled ? " grade steps" : " points"),
    el("p.small", state.has_model
      ? "How far the model’s scores were, on average, from marks that it had not seen when it was trained."
      : "How far a suggested score is from your mark, on average. It is measured on the essays that you marked, so it is rough while they are few."),
    state.caution && el("p.note", state.caution));
}

// The class's scores, with the teacher's marks at the foot of each bar.
export function histogram(state) {
  const [levels, ...others] = Object.values(state.scales).map((scale) => scale.levels);
  if (others.length || !levels.length || !state.essays.some((essay) => essay.score)) return null;
  const width = Math.ceil(levels.length / MOST_BARS);
  const bins = Array.from({ length: Math.ceil(levels.length / width) }, (_, bin) => {
    const inside = state.essays.filter((essay) => essay.level != null && Math.floor(essay.level / width) === bin);
    return { label: levels[bin * width], all: inside.length, own: inside.filter((essay) => essay.mark).length };
  });
  const tallest = Math.max(1, ...bins.map((bin) => bin.all));
  const part = (kind, count) => {
    const node = el(`i.${kind}`);
    node.style.height = `${(4.2 * count) / tallest}rem`;
    return node;
  };
  return el("figure.histogram",
    el("div", { role: "img", "aria-label": bins.map((bin) => `${bin.label}: ${plural(bin.all, "essay")}`).join(", ") },
      bins.map((bin) => el("div", el("small", bin.all > 0 && String(bin.all)), part("model", bin.all - bin.own), part("own", bin.own), el("span", bin.label)))),
    el("figcaption.small", el("i.own"), "your marks", el("i.model"), "suggested"));
}
