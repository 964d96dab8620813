// One essay at a time: the suggested ones ("mark"), those to check ("review"), or one from the list ("essay").

import { api } from "./api.js";
import { el, fill, likely, plural, showProblem } from "./dom.js";
import { histogram, trust } from "./summary.js";

const MOST_BUTTONS = 21;

export function markingScreen(room, mode, asked) {
  const paper = el("article.paper");
  const controls = el("div.card.controls");
  const progress = el("div.card.progress");
  const saved = el("p.saved", { role: "status" });
  const seen = []; // positions, in the order that they were shown
  const given = []; // marks that can be undone
  let position; // undefined on the closing card
  let onScreen; // the essay whose text is showing, which is the only one that a key may mark
  let shownMark; // its mark as last drawn, which a new one is to replace
  let saving = false;
  let carryOn = false;

  const essay = () => room.state.essays[position];
  const scale = () => room.state.scales[essay().prompt] ?? { levels: [], hint: "" };
  const oneKey = () => scale().levels.length > 0 && scale().levels.every((level) => level.length === 1);

  function queue() {
    const { essays, order, marked, target } = room.state;
    if (mode === "review") return essays.flatMap((each, at) => (each.status === "review" ? [at] : []));
    return mode === "mark" && (carryOn || marked < target) ? order.filter((at) => !essays[at].mark) : [];
  }

  async function show(next) {
    [position, onScreen] = [next, undefined];
    if (next === undefined) return closing();
    if (!seen.includes(next)) seen.push(next);
    const { pieces, words, removed } = await api("GET", `${room.path}/essays/${next}`);
    if (next !== position) return;
    const { name, id, reason, flags, status } = essay();
    const aside = pieces.some((piece) => piece.why);
    fill(paper,
      el("header", el("h1", name), el("span.muted", name !== id && `ID ${id} · `, plural(words, "word"))),
      reason && (flags.length > 0 || (mode !== "mark" && status === "review")) && el("p.note", reason),
      el("div.text", { dir: "auto" }, pieces.map((piece) => (piece.why ? el("mark", { title: piece.why }, piece.text) : piece.text))),
      aside && el("p.small", "The ", el("mark", "highlighted"), " text did not count toward the suggested score. You decide whether it counts."),
      removed.length > 0 && el("details", el("summary", "Also in the file, and not scored"),
        removed.map((each) => el("p.small", el("b", `${each.kind}: `), each.text))));
    onScreen = next;
    drawControls();
    scrollTo(0, 0);
  }

  function closing() {
    const { marked, essays, order } = room.state;
    const waiting = essays.filter((each) => each.status === "review").length;
    const more = mode === "mark" && order.some((at) => !essays[at].mark);
    const onward = mode === "mark" && waiting ? ["review", `Review ${plural(waiting, "essay")}`] : ["export", "Export"];
    fill(paper, el("div.done",
      el("h1", mode === "mark" ? `${plural(marked, "essay")} marked` : waiting ? `${plural(waiting, "essay")} skipped` : "Nothing to review"),
      el("p.lead", room.state.why_no_scores || (waiting
        ? "Essays that need a person stay blank in the gradebook until you mark them."
        : "Look over the class before you export: any score is yours to change.")),
      el("p.actions",
        el("a.button.primary", { href: room.link(onward[0]) }, onward[1]),
        el("a.button", { href: room.link("class") }, "See the class"),
        more && el("button", { onclick: () => attempt(() => ((carryOn = true), show(queue()[0]))) }, "Mark more"))));
    drawControls();
  }

  function drawControls() {
    const undoButton = given.length > 0 && el("button.quiet", { onclick: undo, title: "Ctrl+Z" }, "Undo");
    controls.hidden = position === undefined && !undoButton;
    if (position === undefined) return fill(controls, el("div.moves", saved, undoButton));
    const { mark, score } = essay();
    const { levels, hint } = scale();
    shownMark = mark;
    // The first marks are given blind, or they would only echo the computer.
    const suggested = mode !== "mark" && !mark && score;
    const typed = !oneKey() && el("input", { id: "mark", "aria-label": "Your mark", placeholder: hint, autocomplete: "off" });
    fill(controls,
      el("h2", "Your mark", mark && [": ", el("b", mark)], suggested && el("span.suggested", "Suggested ", el("b", score), likely(essay()) && `, ${likely(essay())}`)),
      levels.length <= MOST_BUTTONS && el(levels.some((level) => level.length > 3) ? "div.levels.wide" : "div.levels", levels.map((level) =>
        el(suggested === level ? "button.hinted" : "button", { "aria-pressed": String(level === mark), onclick: () => give(level) }, level))),
      typed && el("form.typed", { onsubmit: (event) => (event.preventDefault(), typed.value.trim() && give(typed.value)) }, typed, el("button.primary", "Save")),
      el("p.small.keys", typed ? "Type the mark, then Enter." : "Press the mark’s key.", mode !== "essay" && " Arrows go back and skip."),
      el("div.moves",
        mode === "essay"
          ? el("a.button.quiet", { href: room.link("class") }, "← Class")
          : [el("button.quiet", { disabled: seen[0] === position, onclick: () => move(-1) }, "← Back"), el("button.quiet", { onclick: () => move(1) }, "Skip →")],
        undoButton,
        mark && el("button.quiet", { onclick: () => give("") }, "Clear")),
      saved);
    if (typed && matchMedia("(pointer: fine)").matches) typed.focus({ preventScroll: true });
  }

  function update() {
    const { state } = room;
    const heading = mode === "review" ? `${plural(queue().length, "essay")} to review`
      : state.marked < state.target ? `${state.marked} of ${state.target} marked` : `${state.marked} marked`;
    fill(progress, el("h2", { id: "count" }, heading),
      mode === "mark" && state.target > 0 && el("progress", { max: state.target, value: state.marked }),
      trust(state), histogram(state));
    if (!saving && onScreen !== undefined && essay().mark !== shownMark) drawControls();
  }

  // One thing at a time, so that a quick second key cannot land on an essay that has not been seen.
  async function attempt(work) {
    if (saving) return;
    saving = true;
    showProblem("");
    try {
      await work();
    } catch (error) {
      showProblem(error.message);
      if (error.status === 409) await room.refresh().then(drawControls, () => {});
    } finally {
      saving = false;
    }
  }

  async function save(at, mark, previous) {
    fill(saved);
    room.take(await api("PUT", `${room.path}/marks/${at}`, { mark, previous }));
    const now = room.state.essays[at];
    fill(saved, now.mark ? `Saved ${now.mark} for ${now.name}.` : `Cleared the mark for ${now.name}.`);
    return now.mark;
  }

  function onward() {
    const rest = queue().filter((at) => at !== position);
    return rest.find((at) => !seen.includes(at)) ?? (mode === "mark" ? rest[0] : undefined);
  }

  function give(mark) {
    if (onScreen === undefined) return;
    attempt(async () => {
      const [at, previous] = [onScreen, shownMark];
      given.push({ at, previous, mark: await save(at, mark, previous) });
      await show(mode === "essay" || !mark ? at : onward());
    });
  }

  function undo() {
    attempt(async () => {
      const last = given.pop();
      if (!last) return;
      await save(last.at, last.previous, last.mark);
      await show(last.at);
    });
  }

  function move(step) {
    const place = (position === undefined ? seen.length : seen.indexOf(position)) + step;
    if (mode !== "essay" && place >= 0) attempt(() => show(seen[place] ?? onward()));
  }

  function onKey(event) {
    const typing = Boolean(event.target.value) && event.target.tagName === "INPUT";
    if (event.repeat || event.altKey || typing) return;
    if (event.ctrlKey || event.metaKey) {
      if (event.key === "z") event.preventDefault(), undo();
    } else if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
      move(event.key === "ArrowLeft" ? -1 : 1);
    } else if (position !== undefined && oneKey()) {
      const level = scale().levels.find((each) => each.toLowerCase() === event.key.toLowerCase());
      if (level) give(level);
    }
  }

  controls.hidden = true;
  attempt(() => show(mode === "essay" ? asked : queue()[0]));
  return { node: el("div.desk", paper, el("aside", controls, progress)), update, onKey };
}
