import { el, fill, likely } from "./dom.js";
import { histogram, trust } from "./summary.js";

const STATUS = { marked: "Your mark", review: "To review", scored: "Suggested", waiting: "No score yet" };
const ORDERS = {
  Student: (a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }),
  Score: (a, b) => (b.level ?? -1) - (a.level ?? -1) || (b.raw ?? 0) - (a.raw ?? 0),
  Status: (a, b) => STATUS[b.status].localeCompare(STATUS[a.status]),
};

export function overviewScreen(room) {
  const node = el("div.desk.overview");
  let order = "Student";

  function row(essay) {
    return el("tr",
      el("th", { scope: "row" }, el("a", { href: room.link(`essay/${essay.position}`) }, essay.name),
        essay.flags.length > 0 && el("small", essay.reason)),
      el("td", el("b", essay.score || "–"), !essay.mark && essay.score && el("span.muted.range", likely(essay))),
      el("td", el(`span.status.${essay.status}`, STATUS[essay.status])),
      el("td", el("a", { href: `${room.state.pages}/${essay.position}`, target: "_blank", "aria-label": `Feedback for ${essay.name}` }, "Feedback")));
  }

  function update() {
    const { state } = room;
    const essays = state.essays.map((essay, position) => ({ ...essay, position })).sort(ORDERS[order]);
    const heading = (name) =>
      el("th", { "aria-sort": name === order && "other" }, el("button.quiet", { onclick: () => ((order = name), update()) }, name));
    fill(node,
      el("div.paper", el("table", el("thead", el("tr", Object.keys(ORDERS).map(heading), el("td"))), el("tbody", essays.map(row)))),
      el("aside", el("div.card", el("h2", `${state.marked} of ${state.count} marked by you`), trust(state), histogram(state),
        el("p.small", "Choose a name to read the essay and give your own mark."))));
  }

  return { node, update };
}
