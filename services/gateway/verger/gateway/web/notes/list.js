import { canWrite, isOwner } from "../api/session.js";
import { allDrafts } from "../editor/drafts.js";
import { banner, button, dot, empty, iconButton, input, rowMarks, segments } from "../ui/controls.js";
import { debounce, fill, h } from "../ui/dom.js";
import { count, filterWord, nameOf, withoutBrackets } from "../ui/format.js";
import { highlighted } from "../ui/highlight.js";
import { icon } from "../ui/icons.js";
import { arrowsThrough, onKeys } from "../ui/keys.js";
import { region } from "../ui/region.js";
import { route } from "../ui/route.js";
import { newVaultButton } from "../vaults/new-vault.js";
import { createNote } from "./create.js";
import { folderTree } from "./tree.js";

const PAGE = 100;
const HITS = 50;
const MAX_TAGS = 500;
const UNTYPED = "-";

/** The search box, and under it the vault by folder, type or tag, or the notes that a filter selects. */
export function noteList(vault, signal) {
  const search = input({ type: "search", placeholder: "Search", "aria-label": "Search notes", maxlength: 900 });
  const filters = h("div.filters");
  const stops = () => [...rows.querySelectorAll("a.row, button")];
  const rows = h("div.rows", { onkeydown: arrowsThrough(() => [search, ...stops()]) });
  const unsaved = h("div.notices");
  const tree = folderTree(vault, refresh);
  let filter;
  let pages = 1;
  let followed;
  let revealed;

  async function load() {
    const { q, type, folder, tag, by } = filter;
    if (q || type || folder || tag) return { filter, ...(await loadNotes(vault, filter, pages)) };
    if (by === "type") return { types: (await vault.get("/notes", { limit: 1 })).types };
    if (by === "tag") return vault.get("/tags");
    const [{ total }, folders] = await Promise.all([vault.get("/notes", { limit: 1 }), tree.load()]);
    return total || route().note ? { folders } : {};
  }

  function draw({ folders, types, tags, notes, left, notice, filter: shown }) {
    if (folders) return tree.draw(folders);
    if (types) return typeRows(vault, types);
    if (tags) return tagRows(vault, tags);
    if (!notes?.length) return nothing(vault, shown ?? {}, notice);
    return [
      notes.map((note) => row(vault, note, shown)),
      shown.q && notes.length === HITS && h("p.hint", `These are the first ${HITS}. Add a word to narrow them.`),
      left > 0 && button(`Show more (${left.toLocaleString("en")})`, { kind: "quiet", onclick: () => refresh(pages++) }),
    ];
  }

  const refreshRows = region(rows, load, draw);

  async function refresh() {
    await refreshRows();
    markCurrent();
  }

  /** Mark the open note's row, and scroll to it once. Returns whether it is listed. */
  function markCurrent() {
    const { note } = route();
    for (const link of rows.querySelectorAll("[data-path]")) link.ariaCurrent = link.dataset.path === note ? "true" : null;
    const current = rows.querySelector("[aria-current]");
    if (current && revealed !== note) {
      revealed = note;
      const [box, list] = [current.getBoundingClientRect(), rows.getBoundingClientRect()];
      if (box.top < list.top || box.bottom > list.bottom) current.scrollIntoView({ block: "center" });
    }
    return Boolean(current);
  }

  search.addEventListener("input", debounce(() => {
    if (!signal.aborted) vault.go("notes", { ...route(), q: search.value.trim() }, { replace: true });
  }, 90));
  search.addEventListener("keydown", ({ key }) => ["ArrowDown", "Enter"].includes(key) && rows.querySelector(".row")?.focus());
  // Arrows move within the list, so Tab leaves it from its end instead of visiting every row.
  rows.addEventListener("keydown", ({ key, shiftKey }) => key === "Tab" && stops().at(shiftKey ? 0 : -1)?.focus({ preventScroll: true }));
  onKeys(signal, { "/": () => search.focus() });
  vault.onChange(signal, refresh);

  return {
    element: h("section.master", { "aria-label": "Notes" },
      h("header.toolbar",
        h("h1", "Notes"),
        isOwner() && newVaultButton("quiet"),
        canWrite() && iconButton("compose", "New note", { kind: "primary", onclick: () => createNote(vault, { type: filter.type }) })),
      h("div.search", icon("search"), search),
      filters,
      unsaved,
      rows),

    follow({ q = "", type = "", folder = "", tag = "", by = "", note }) {
      const next = { q, type, folder, tag, by };
      const isSame = JSON.stringify(next) === JSON.stringify(filter);
      fill(unsaved, canWrite() && draftsElsewhere(vault, note));
      if (isSame && note === followed) return;
      followed = note;
      const hadFocus = filters.contains(document.activeElement);
      fill(filters, filterBar(vault, next, note));
      if (hadFocus) filters.querySelector("[aria-current]")?.focus();
      if (isSame && (markCurrent() || !note)) return;
      if (note) tree.reveal(note);
      if (!isSame) {
        [filter, pages, revealed, rows.scrollTop] = [next, 1, undefined, 0];
        if (document.activeElement !== search) search.value = q;
      }
      refresh();
    },
  };
}

async function loadNotes(vault, { q, type, folder, tag }, pages) {
  const filters = Object.entries({ type, folder, tag }).filter(([, value]) => value);
  const words = [...filters.map(([key, value]) => filterWord(key, key === "type" && value === UNTYPED ? "" : value)), q].join(" ").trim();
  if (q) {
    const { hits, notice } = await vault.get("/search", { q: words, limit: HITS });
    return { notes: hits.map(brief), left: 0, notice };
  }
  const listed = await Promise.all(Array.from({ length: pages }, (_, at) => vault.get("/notes", { q: words, offset: at * PAGE, limit: PAGE })));
  const notes = listed.flatMap((page) => page.notes).map(brief);
  return { notes, left: listed[0].total - notes.length };
}

const brief = ({ path, title, type, status, hidden, retired, marks, snippet, summary }) =>
  ({ path, title, type, status, hidden, retired, marks, text: snippet || summary });

/** Links to unsaved drafts, including those whose note has since been moved or deleted. */
function draftsElsewhere(vault, open) {
  const paths = allDrafts().filter(([id, path]) => id === vault.id && path && path !== open).map(([, path]) => path);
  const link = (note, at) => [at && ", ", h("a", { href: vault.href("notes", { note, mode: "edit" }) }, nameOf(note))];
  return paths.length && banner("warning", ["Unsaved: ", paths.map(link)]);
}

/** The filter in force, as a link that removes it. With none, the ways to browse. */
function filterBar(vault, { q, type, folder, tag, by }, note) {
  const label = (type === UNTYPED ? "No type" : type) || folder || (tag && `#${tag}`);
  if (label) return h("a.chip", { href: vault.href("notes", { q, by, note }), "aria-label": `Remove the filter ${label}` }, h("span", label), icon("close"));
  const ways = [["Folders", ""], ["Types", "type"], ["Tags", "tag"]];
  return !q && segments("Browse by", ways.map(([text, way]) => [text, vault.href("notes", { by: way, note }), way === by]));
}

const countRow = (href, total, ...label) => h("a.row.compact", { href }, h("div.row-title", label, h("small", total.toLocaleString("en"))));

const typeRows = (vault, types) =>
  Object.entries(types).map(([type, total]) =>
    countRow(vault.href("notes", { by: "type", type: type || UNTYPED }), total, dot(vault.colorOf(type)), h("span", type || "No type")));

function tagRows(vault, tags) {
  const all = Object.entries(tags);
  if (!all.length) return empty("notes", "No tags yet", "Write #idea anywhere in a note, and the tag is listed here.");
  return [
    all.slice(0, MAX_TAGS).map(([tag, total]) => countRow(vault.href("notes", { by: "tag", tag }), total, h("span", `#${tag}`))),
    all.length > MAX_TAGS && h("p.hint", `${count(all.length - MAX_TAGS, "rarer tag")} can be found by searching for tag:name.`),
  ];
}

const row = (vault, note, filter) =>
  h("a.row", { href: vault.href("notes", { ...filter, note: note.path }), "data-path": note.path },
    h("div.row-title", dot(vault.colorOf(note.type)), h("span", highlighted(note.title, filter.q)), rowMarks(note)),
    note.text && h("p", highlighted(withoutBrackets(note.text), filter.q)));

function nothing(vault, { q, type, folder, tag }, notice) {
  const create = canWrite() && button("Write a note", { icon: "plus", onclick: () => createNote(vault, { name: q, type }) });
  if (q) return empty("search", "Nothing found", notice ?? "Try fewer words, or a filter such as status:active or tag:idea.", create);
  if (type || folder || tag) return empty("notes", "Nothing here", "No note is filed under this.", create);
  return h("div.first-steps", empty("notes", "No notes yet", "Write the first one, capture a thought for the model to file, or let an agent propose some.", create));
}
