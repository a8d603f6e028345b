import { loadModule } from "../api/http.js";
import { canWrite } from "../api/session.js";
import { button, empty } from "../ui/controls.js";
import { fill, h, childController } from "../ui/dom.js";
import { isNote } from "../ui/format.js";
import { COMMAND } from "../ui/keys.js";
import { failure } from "../ui/region.js";
import { createNote } from "./create.js";
import { noteList } from "./list.js";

function paneModule(path, mode) {
  if (mode === "history") return import("./history.js");
  if (!isNote(path)) return import("./pdf.js");
  return mode === "edit" && canWrite() ? import("../editor/editor.js") : import("./note.js");
}

export function mount(root, { vault, signal }) {
  const list = noteList(vault, signal);
  const detail = h("section.detail");
  const split = h("div.split", list.element, detail);
  let open;
  fill(root, split);

  async function show({ note, mode, heading, line, page }) {
    const key = JSON.stringify([note, mode, heading, line, page]);
    if (open?.key === key) return;
    open?.lifetime.abort();
    const lifetime = childController(signal);
    open = { key, lifetime };
    split.classList.toggle("opened", Boolean(note));
    if (!note) return fill(detail, welcome(vault));
    const module = await loadModule(paneModule(note, mode)).catch((error) => ({ pane: () => failure(error) }));
    if (!lifetime.signal.aborted) fill(detail, module.pane(vault, note, lifetime.signal));
  }

  return (route) => {
    list.follow(route);
    show(route);
  };
}

const welcome = (vault) =>
  empty("notes", "Pick a note",
    ["Browse the folders, search, or press ", h("kbd", `${COMMAND}K`), " to go to a note by name."],
    canWrite() && button("Write a note", { icon: "plus", onclick: () => createNote(vault) }));
