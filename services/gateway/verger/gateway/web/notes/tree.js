import { button, dot, rowMarks } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { folderOf } from "../ui/format.js";
import { icon } from "../ui/icons.js";

const PAGE = 100;
// A vault this small opens with all its top folders unfolded.
const SMALL_VAULT = 15;

/** The folder tree. `load` fetches the open folders, and `draw` shows them; `refresh` is called to do both. */
export function folderTree(vault, refresh) {
  // For each open folder, how many notes to list and around which.
  const open = new Map([["", { limit: PAGE }]]);
  let isFirstLoad = true;

  /** Open the folders above a note. */
  function reveal(note) {
    for (let folder = folderOf(note); folder; folder = folderOf(folder)) if (!open.has(folder)) open.set(folder, { limit: PAGE });
    open.get(folderOf(note)).around = note;
  }

  async function load() {
    const listed = Object.fromEntries(await Promise.all([...open].map(async ([path, part]) => [path, await vault.get("/folder", { path, ...part })])));
    if (!isFirstLoad) return listed;
    isFirstLoad = false;
    const { folders } = listed[""];
    if (folders.reduce((sum, { notes }) => sum + notes, 0) > SMALL_VAULT) return listed;
    for (const { path } of folders) if (!open.has(path)) open.set(path, { limit: PAGE });
    return load();
  }

  function toggle(path) {
    if (!open.delete(path)) open.set(path, { limit: PAGE });
    refresh();
  }

  function more(path) {
    open.get(path).limit *= 3;
    refresh();
  }

  function draw(listed, path = "") {
    const { folders, notes, before, after } = listed[path];
    const moreButton = (left) => left && button(`Show more (${left.toLocaleString("en")})`, { kind: "quiet", onclick: () => more(path) });
    return [
      folders.map((folder) => folderRow(listed, folder)),
      moreButton(before),
      notes.map((note) => h("a.row.compact", { href: vault.href("notes", { note: note.path }), "data-path": note.path, "data-key": note.path },
        h("div.row-title", dot(vault.colorOf(note.type)), h("span", note.title), rowMarks({ ...note, status: null })))),
      moreButton(after),
    ];
  }

  function folderRow(listed, { path, notes }) {
    const isOpen = Object.hasOwn(listed, path);
    const onkeydown = ({ key }) => key === (isOpen ? "ArrowLeft" : "ArrowRight") && toggle(path);
    return [
      h("button.row.compact", { "aria-expanded": isOpen, "data-key": path, onclick: () => toggle(path), onkeydown },
        h("div.row-title", icon(isOpen ? "down" : "right"), h("span", path.split("/").at(-1)), h("small", notes.toLocaleString("en")))),
      isOpen && h("div.branch", draw(listed, path)),
    ];
  }

  return { reveal, load, draw };
}
