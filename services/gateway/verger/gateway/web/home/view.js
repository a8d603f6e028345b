import { loadModule } from "../api/http.js";
import { canWrite, findVault } from "../api/session.js";
import { button, page } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { region } from "../ui/region.js";
import { askBox } from "./ask.js";
import { agents, notes, setup, tasks, waiting } from "./sections.js";

export function mount(root, { vault, signal }) {
  const ask = askBox(vault, signal);
  const status = h("span");
  const progress = h("div");
  const refreshers = [];

  function live(makeSection) {
    const element = h("div.stack", { "aria-busy": true });
    const { load, draw } = makeSection(vault);
    const refresh = region(element, load, draw);
    refreshers.push(() => refresh().then(() => element.removeAttribute("aria-busy")));
    return element;
  }

  const overview = h("div.overview", live(setup), h("div.stack", live(waiting), live(tasks)), h("div.stack", live(agents), live(notes)));
  const refresh = () => Promise.all(refreshers.map((each) => each()));
  const write = async () => (await loadModule(import("../notes/create.js"))).createNote(vault);
  refresh();
  vault.onChange(signal, refresh);
  fill(root, page("Home", status, canWrite() && button("New note", { icon: "compose", onclick: write }), ask.element, progress, overview));

  // The shell also calls this whenever it has fetched the list of vaults again.
  return (route) => {
    const { noteCount, embedded } = findVault(vault.id);
    fill(status, `${new Date().toLocaleDateString([], { weekday: "short", month: "short", day: "numeric" })} · ${count(noteCount, "note")}`);
    fill(progress, embeddingProgress(embedded));
    overview.hidden = Boolean(route.ask);
    ask.follow(route.ask);
  };
}

/** A single write dips the share just below 1, which is not worth moving the page for. */
const embeddingProgress = (share) =>
  (share ?? 1) < 0.95 && h("p.working.hint", h("progress", { value: share, "aria-label": "Search by meaning" }),
    `Preparing search by meaning: ${Math.floor(share * 100)}%. Search by words already works.`);
