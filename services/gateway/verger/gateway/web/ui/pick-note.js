import { iconButton, input } from "./controls.js";
import { modal } from "./dialog.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { suggestions } from "./suggestions.js";

/** Ask for a note by name, and resolve with its path. `likely` notes are offered before any typing. */
export function pickNote(vault, title, { likely = [], except } = {}) {
  let picked;
  const name = input({ role: "combobox", "aria-expanded": true, "aria-label": title, placeholder: title, maxlength: 200 });
  const { list, show, onkeydown } = suggestions(vault, name, (note) => {
    picked = note.path;
    dialog.close();
  });

  async function find(q) {
    if (!q && likely.length) return likely;
    return (await vault.get("/suggest", { q, limit: 12 })).notes.filter((note) => note.path !== except);
  }

  name.addEventListener("input", () => show(find(name.value.trim())));
  name.addEventListener("keydown", onkeydown);
  const dialog = modal(
    { class: "picker", "aria-label": title, onclick: ({ target }) => target === dialog && dialog.close() },
    h("header", icon("search"), name, iconButton("close", "Close", { onclick: () => dialog.close() })),
    list,
    h("p.hint", "No note has such a name."));
  show(find(""));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(picked)));
}
