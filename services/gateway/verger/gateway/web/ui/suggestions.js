import { dot } from "./controls.js";
import { fill, h } from "./dom.js";
import { folderOf } from "./format.js";

let lastListId = 0;

/** A list of suggested notes for a text control. The arrow keys and Enter choose one. */
export function suggestions(vault, control, choose) {
  const list = h("div.suggestions", { role: "listbox", id: `suggestions-${++lastListId}`, "aria-label": "Notes" });
  control.setAttribute("aria-controls", list.id);
  let notes = [];
  let active = 0;
  let pending;

  function activate(index) {
    active = (index + notes.length) % notes.length;
    for (const [at, option] of [...list.children].entries()) option.setAttribute("aria-selected", at === active);
    control.setAttribute("aria-activedescendant", `${list.id}-${active}`);
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  const option = (note, at) =>
    h("div",
      {
        role: "option",
        id: `${list.id}-${at}`,
        onmousedown: (event) => event.preventDefault(),
        onclick: () => choose(note),
      },
      dot(vault.colorOf(note.type)),
      h("span", note.title),
      h("small", note.hint ?? folderOf(note.path)));

  return {
    list,
    async show(request) {
      pending = request;
      const found = await request;
      if (pending !== request) return;
      notes = found;
      fill(list, notes.map(option));
      activate(0);
    },
    async onkeydown(event) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || (!step && event.key !== "Enter")) return;
      event.preventDefault();
      if (step) return activate(active + step);
      // A quick typist presses Enter before the last letters have been answered.
      await pending;
      if (notes[active]) choose(notes[active]);
    },
  };
}
