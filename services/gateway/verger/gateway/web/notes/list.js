import { isOwner } from "../api/session.js";
import { allDrafts } from "../editor/drafts.js";
import { banner, button, dot, empty, iconButton, input } from "../ui/controls.js";
import { debounce, fill, h } from "../ui/dom.js";
import { filterWord, folderOf, nameOf, withoutBrackets } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { onKeys } from "../ui/keys.js";
import { region } from "../ui/region.js";
import { route } from "../ui/route.js";
import { newVaultButton } from "../vaults/new-vault.js";
import { createNote } from "./create.js";

const PAGE = 100;
const HITS = 50;
const UNTYPED = "-";

/** The search box, the type filter and the notes that they select. */
export function noteList(vault, signal) {
  const search = input({ type: "search", placeholder: "Search", "aria-label": "Search notes", maxlength: 900 });
  const chips = h("nav.chips", { "aria-label": "Filters" });
  const rows = h("div.rows", { onkeydown: (event) => step(event, search) });
  const unsaved = h("div.notices");
  let filter;
  let pages = 1;
  let counts = { types: {}, folders: {} };

  async function load() {
    const { q, type, folder } = filter;
    const words = [type && filterWord("type", type === UNTYPED ? "" : type), folder && filterWord("folder", folder), q].filter(Boolean).join(" ");
    const offsets = Array.from({ length: q ? 1 : pages }, (_, at) => at * PAGE);
    const [found, ...listed] = await Promise.all([
      q && vault.get("/search", { q: words, limit: HITS }),
      ...offsets.map((offset) => vault.get("/notes", q ? { limit: 1 } : { q: words, offset, limit: PAGE })),
    ]);
    counts = { types: listed[0].types, folders: listed[0].folders };
    const notes = q ? found.hits : listed.flatMap((page) => page.notes);
    return { q, type, folder, notes: notes.map(brief), left: q ? 0 : listed[0].total - notes.length };
  }

  function draw({ notes, left, ...shown }) {
    if (!notes.length) return nothing(vault, shown);
    return [
      notes.map((note, at) => [!shown.q && folderHeading(vault, note, notes[at - 1]), row(vault, note, shown)]),
      shown.q && notes.length === HITS && h("p.hint", `These are the first ${HITS}. Add a word to narrow them.`),
      left > 0 && button(`Show more of the other ${left.toLocaleString("en")}`, { kind: "quiet", onclick: more }),
    ];
  }

  const refreshRows = region(rows, load, draw);
  const refreshChips = region(chips, () => ({ ...counts, ...filter }), (shown) => filterChips(vault, shown));

  async function refresh() {
    await refreshRows();
    await refreshChips();
    markCurrent();
  }

  function more() {
    pages++;
    return refresh();
  }

  function markCurrent() {
    const { note } = route();
    for (const link of rows.querySelectorAll("a.row")) link.ariaCurrent = link.dataset.path === note ? "true" : null;
  }

  search.addEventListener("input", debounce(() => {
    if (!signal.aborted) vault.go("notes", { ...route(), q: search.value.trim() }, { replace: true });
  }, 90));
  search.addEventListener("keydown", ({ key }) => ["ArrowDown", "Enter"].includes(key) && rows.querySelector("a.row")?.focus());
  onKeys(signal, { "/": () => search.focus() });
  vault.onChange(signal, refresh);

  return {
    element: h("section.master", { "aria-label": "Notes" },
      h("header.toolbar",
        h("h1", "Notes"),
        isOwner() && [
          newVaultButton("quiet"),
          iconButton("compose", "New note", { kind: "primary", onclick: () => createNote(vault, { type: filter.type }) }),
        ]),
      h("div.search", icon("search"), search),
      chips,
      unsaved,
      rows),

    follow({ q = "", type = "", folder = "", note }) {
      fill(unsaved, isOwner() && draftsElsewhere(vault, note));
      if (filter?.q === q && filter.type === type && filter.folder === folder) return markCurrent();
      filter = { q, type, folder };
      pages = 1;
      if (document.activeElement !== search) search.value = q;
      rows.scrollTop = 0;
      return refresh();
    },
  };
}

/** Links to unsaved drafts, including those whose note has since been moved or deleted. */
function draftsElsewhere(vault, open) {
  const paths = allDrafts().filter(([id, path]) => id === vault.id && path && path !== open).map(([, path]) => path);
  const link = (note, at) => [at && ", ", h("a", { href: vault.href("notes", { note, mode: "edit" }) }, nameOf(note))];
  return paths.length && banner("warning", ["Unsaved: ", paths.map(link)]);
}

const brief = ({ path, title, type, status, snippet, summary }) => ({ path, title, type, status, text: snippet || summary });

function filterChips(vault, { types, folders, q, type, folder }) {
  const link = (to, current, ...label) => h("a.chip", { href: vault.href("notes", { q, ...to }), "aria-current": current || null }, label);
  const chip = (value, ...label) => link({ type: value }, value === type && !folder, label);
  const number = (total) => h("small", total.toLocaleString("en"));
  const named = Object.entries(types).filter(([name]) => name).sort((a, b) => b[1] - a[1]);
  const all = Object.values(types).reduce((sum, total) => sum + total, 0);
  // A vault whose notes mostly lack a type is also browsed by its top folders.
  const ofTypes = named.map(([name]) => vault.schema.types[name]?.folder);
  const tops = types[""] > all / 2 ? Object.keys(folders).filter((top) => top && !ofTypes.includes(top)).sort() : [];
  return [
    chip("", "All", number(all)),
    named.map(([name, total]) => chip(name, dot(vault.colorOf(name)), h("span", name), number(total))),
    named.length && types[""] && chip(UNTYPED, "no type", number(types[""])),
    tops.map((top) => link({ folder: top }, top === folder, h("span", top), number(folders[top]))),
    folder && !tops.includes(folder) && link({}, true, icon("folder"), h("span", folder.split("/").at(-1)), icon("close")),
  ];
}

function folderHeading(vault, { path }, previous) {
  const folder = folderOf(path);
  if (previous && folder === folderOf(previous.path)) return null;
  return h("h2.rows-heading", { title: folder }, folder ? h("a", { href: vault.href("notes", { folder }) }, folder.split("/").at(-1)) : "Top level");
}

const row = (vault, note, { q, ...filters }) =>
  h("a.row", { href: vault.href("notes", { q, ...filters, note: note.path }), "data-path": note.path },
    h("div.row-title", dot(vault.colorOf(note.type)), h("span", marked(note.title, q)), note.status && h("small", note.status)),
    note.text && h("p", marked(withoutBrackets(note.text), q)));

function marked(text, q) {
  const words = q.replace(/\S+:\S+/g, "").match(/[\p{L}\p{N}]{2,}/gu);
  if (!words) return text;
  return text.split(new RegExp(`(${words.join("|")})`, "iu")).map((part, at) => (at % 2 ? h("mark", part) : part));
}

function nothing(vault, { q, type, folder }) {
  const create = isOwner() && button("Write a note", { icon: "plus", onclick: () => createNote(vault, { name: q, type }) });
  if (q) return empty("search", "Nothing found", "Try fewer words, or a filter such as status:active or tag:idea.", create);
  if (type || folder) return empty("notes", "Nothing here", "No note is filed under this.", create);
  return h("div.first-steps", empty("notes", "No notes yet", "Write the first one, capture a thought for the model to file, or let an agent propose some.",
    create,
    isOwner() && button("Connect an agent", { icon: "tokens", href: vault.href("tokens") })));
}

function step(event, search) {
  const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  const stops = [search, ...event.currentTarget.querySelectorAll("a.row, button")];
  stops[stops.indexOf(event.target) + direction]?.focus();
}
