import { entryDetail, entrySentence } from "../activity/entry.js";
import { api } from "../api/http.js";
import { canWrite, isOwner } from "../api/session.js";
import { proposalSummary, routeTo } from "../inbox/row.js";
import { setTask, taskMoved } from "../notes/tasks.js";
import { button, dot, rowMarks } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, plainText, shortTime } from "../ui/format.js";
import { toast } from "../ui/toast.js";
import { introOf, passageHref, section } from "./ask.js";
import { visit } from "./visits.js";

const ROWS = 5;
const RECENT_WRITES = 100;

const quiet = (text) => h("p.nothing", text);

// Each section is `{ load, draw }`, for a region of its own, so that a slow one delays no other.

export const waiting = (vault) => ({
  async load() {
    const [inbox, { unseen }] = await Promise.all([vault.get("/inbox", { limit: ROWS }), vault.get("/activity", { limit: 1 })]);
    return { ...inbox, unseen };
  },
  draw: ({ proposals, edits, total, unseen }) => section("Waiting for review",
    [
      [...proposals, ...edits].map((proposal) => h("a.row", { href: vault.href("inbox", routeTo(proposal)) }, proposalSummary(vault, proposal))),
      unseen && h("a.row", { href: vault.href("inbox", { lens: "appends" }) },
        h("div.row-title", h("span", `${count(unseen, "line")} added by agents`), h("span.tag.good", "New"))),
      !total && !unseen && quiet("Nothing waits for you."),
    ],
    total > ROWS && h("a", { href: vault.href("inbox") }, `Review all ${total.toLocaleString("en")}`)),
});

export const agents = (vault) => ({
  async load() {
    const { entries } = await vault.get("/activity", { limit: RECENT_WRITES });
    const since = visit(vault).record(entries[0]?.id ?? 0);
    return entries.filter(({ id, byAgent, undone }) => byAgent && id > since && !undone);
  },
  draw: (entries) => section("Agents since your last visit",
    entries.length
      ? entries.slice(0, ROWS).map((entry) =>
        h("div.row", h("div.row-title.sentence", h("span", entrySentence(vault, entry)), h("small", shortTime(entry.time))), entryDetail(entry) && h("p", entryDetail(entry))))
      : quiet("No agent has written since you last looked."),
    h("a", { href: vault.href("activity") }, entries.length > ROWS ? "See all" : "Activity")),
});

export const notes = (vault) => ({
  load: () => vault.get("/home"),
  draw({ pinned, recent }) {
    const row = (note, time) =>
      h("a.row", { href: vault.href("notes", { note: note.path }) },
        h("div.row-title", dot(vault.colorOf(note.type)), h("span", note.title), rowMarks({ ...note, status: null }), time && h("small", shortTime(time))));
    return [
      pinned.length && section("Pinned", pinned.map((note) => row(note))),
      section("Recent notes",
        recent.length ? recent.map((note) => row(note, note.modified * 1000)) : quiet("No notes yet."),
        h("a", { href: vault.href("notes") }, "All notes")),
    ];
  },
});

export const tasks = (vault) => ({
  load: async () => (await vault.get("/recall", { q: "task:open", tokens: 400 })).passages,
  draw: (open) => section("Open tasks",
    open.length ? open.slice(0, ROWS).map((task) => taskRow(vault, task)) : quiet(["No open tasks. A line that starts with ", h("code", "- [ ]"), " is one."]),
    open.length > ROWS && h("a", { href: vault.href("home", { ask: "task:open" }) }, "More")),
});

function taskRow(vault, task) {
  const words = plainText(task.text.split("\n")[0]);

  async function tick({ target }) {
    try {
      const text = await vault.read(task.path);
      // The line number is from the index, which may be a moment behind the file.
      if (!isSameTask(text.content.split("\n")[task.line - 1] ?? "", words)) throw taskMoved();
      const ticked = await setTask(vault, text, task.line, true);
      toast(`Done: ${words}`, { action: button("Undo", { icon: "undo", onclick: () => setTask(vault, ticked, task.line, false) }) });
    } catch (error) {
      target.checked = false;
      throw error;
    }
  }

  return h("div.row.ticked",
    h("label", h("input", { type: "checkbox", "aria-label": words, disabled: !canWrite(), onchange: tick })),
    h("a", { href: passageHref(vault, task) }, h("div.row-title.sentence", h("span", words)), h("p.one-line", [task.title, introOf(task)].filter(Boolean).join(" › "))));
}

/** Whether a line of markdown has each of the task's words. */
const isSameTask = (line, words) => (words.match(/[\p{L}\p{N}]+/gu) ?? []).every((word) => line.includes(word));

/** The steps from a new vault to a connected agent, shown to the owner until an agent has a token. */
export const setup = (vault) => ({
  async load() {
    if (!isOwner() || localStorage.getItem(setupKey(vault))) return null;
    const tokens = await api.get("/api/tokens");
    if (tokens.some((token) => token.role === "agent" && token.vault === vault.id)) return null;
    return { hidden: (await vault.get("/privacy")).hiddenGroups.reduce((sum, { files }) => sum + files, 0) };
  },
  draw(state) {
    if (!state) return null;
    const connect = async () => (await import("../tokens/connect.js")).connectAgent(vault.id);
    const step = (title, text, action) => h("li", h("div", h("strong", title), h("p.lead", text)), action);
    const element = section("Get started", h("ol.steps",
      step("Check what agents see", state.hidden ? `${count(state.hidden, "file")} in this vault ${state.hidden === 1 ? "is" : "are"} hidden from them.` : "Nothing in this vault is hidden from them yet.",
        button("Review privacy", { href: vault.href("settings") })),
      step("Connect an agent", "It can search and propose. Only you change what is written.", button("Connect an agent", { kind: "primary", onclick: connect }))),
      h("button.link", { onclick() {
        localStorage.setItem(setupKey(vault), "dismissed");
        element.remove();
      } }, "Not now"));
    return element;
  },
});

const setupKey = (vault) => `verger.setup.${vault.id}`;
