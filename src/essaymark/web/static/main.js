// Which screen to show, and keeping it in step with the server.
// A screen is { node, update?(), onKey?(event) }, and is given the open class as { state, take(state) }.

import { api, takeSecret } from "./api.js";
import { el, fill, showProblem } from "./dom.js";
import { exportScreen } from "./export.js";
import { homeScreen } from "./home.js";
import { markingScreen } from "./marking.js";
import { overviewScreen } from "./overview.js";
import { setupScreen } from "./setup.js";

const POLL_MS = 2000;
const SCREENS = {
  setup: setupScreen,
  mark: (room) => markingScreen(room, "mark"),
  review: (room) => markingScreen(room, "review"),
  essay: (room, position) => markingScreen(room, "essay", Number(position)),
  class: overviewScreen,
  export: exportScreen,
};
let screen = {};
let room = null;
let visit = 0;

function openRoom(state, tab) {
  const opened = {
    state,
    tab,
    path: `/classes/${state.id}`,
    link: (to) => `#/classes/${state.id}/${to}`,
    take(newer) {
      if (!newer || newer.revision < opened.state.revision) return;
      opened.state = newer;
      if (room !== opened) return;
      drawHeader();
      screen.update?.();
    },
    async refresh() {
      opened.take(await api("GET", `${opened.path}?since=${opened.state.revision}`));
    },
  };
  return opened;
}

function drawHeader() {
  const brand = el("a.brand", { href: "#/", title: "All classes" }, el("img", { src: "/icon.svg", alt: "" }), "essaymark");
  const top = document.getElementById("top");
  if (!room) return fill(top, brand);
  const { state } = room;
  const waiting = state.essays?.filter((essay) => essay.status === "review").length;
  const tab = (to, label, badge) =>
    el("a", { href: room.link(to), "aria-current": (room.tab === "essay" ? "class" : room.tab) === to && "page" },
      label, badge > 0 && el("span.badge", String(badge)));
  fill(top, brand, el("span.class-name", state.name), state.ready && el("nav",
    tab("setup", "Set up"), tab("mark", "Mark"), tab("review", "Review", state.enough_marks && waiting),
    tab("class", "Class"), tab("export", "Export")));
}

async function route() {
  takeSecret();
  showProblem("");
  const thisVisit = ++visit;
  const [, , id, wanted, detail] = location.hash.split("/");
  let next;
  let nextRoom = null;
  screen = {};
  document.body.classList.add("loading");
  try {
    if (id) {
      const state = await api("GET", `/classes/${Number(id)}`);
      const tab = !state.ready ? "setup" : Object.hasOwn(SCREENS, wanted) ? wanted : state.marked < state.target ? "mark" : "class";
      nextRoom = openRoom(state, tab);
      next = SCREENS[tab](nextRoom, detail);
    } else {
      next = homeScreen(await api("GET", "/classes"));
    }
  } catch (error) {
    next = { node: el("section.narrow", el("p.lead", error.message), error.status === 404 && el("a", { href: "#/" }, "All classes")) };
  }
  if (thisVisit !== visit) return;
  document.body.classList.remove("loading");
  [screen, room] = [next, nextRoom];
  drawHeader();
  fill(document.getElementById("screen"), screen.node);
  screen.update?.();
  scrollTo(0, 0);
}

// Another tab may have marked an essay, or deleted the class.
async function poll() {
  if (room && !document.hidden) await room.refresh().catch((error) => error.status && route());
  setTimeout(poll, POLL_MS);
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => screen.onKey?.(event));
// A file dropped beside its box would otherwise take the place of this page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
route().then(poll);
