import { suggestions } from "../ui/suggestions.js";
import { caretBox } from "./caret.js";
import { applyEdit } from "./formatting.js";

const OPEN_LINK = /\[\[([^[\]|#\n]{0,100})$/;

/** Complete note names after `[[`. Returns the list, to be placed beside the textarea. */
export function completion(vault, textarea) {
  const { list, show, onkeydown } = suggestions(vault, textarea, insert);
  const typed = () => OPEN_LINK.exec(textarea.value.slice(Math.max(0, textarea.selectionStart - 102), textarea.selectionStart))?.[1];
  const hide = () => (list.hidden = true);

  function insert({ link }) {
    const name = typed();
    if (name === undefined) return;
    const caret = textarea.selectionStart;
    const closed = textarea.value.startsWith("]]", caret);
    applyEdit(textarea, { from: caret - name.length, to: caret + (closed ? 2 : 0), insert: `${link}]]` });
  }

  textarea.addEventListener("input", () => {
    const q = typed();
    if (q === undefined) return hide();
    if (list.hidden) placeAtCaret(list, textarea);
    list.hidden = false;
    return show(vault.get("/suggest", { q, limit: 6 }).then(({ notes }) => notes));
  });
  textarea.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    if (event.key === "Escape" || typed() === undefined) hide();
    else if (list.children.length) onkeydown(event);
  });
  textarea.addEventListener("blur", hide);
  textarea.addEventListener("click", hide);
  new ResizeObserver(() => list.hidden || placeAtCaret(list, textarea)).observe(textarea);
  hide();
  return list;
}

function placeAtCaret(list, textarea) {
  const caret = caretBox(textarea);
  const top = caret.top - textarea.scrollTop;
  const below = top < textarea.clientHeight / 2;
  list.style.setProperty("--left", `${caret.left}px`);
  list.style.top = below ? `${textarea.offsetTop + top + caret.height + 6}px` : "auto";
  list.style.bottom = below ? "auto" : `${textarea.clientHeight - top + 6}px`;
}
