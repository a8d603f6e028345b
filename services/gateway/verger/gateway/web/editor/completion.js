import { h } from "../core/dom.js";
import { suggestions } from "../ui/suggestions.js";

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
    textarea.setSelectionRange(caret - name.length, caret + (closed ? 2 : 0));
    // Unlike setting the value, this keeps the browser's undo history.
    document.execCommand("insertText", false, `${link}]]`);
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
  hide();
  return list;
}

/** A textarea does not tell where its caret is, so lay out a copy of the text before it. */
function placeAtCaret(list, textarea) {
  const caret = h("span", "\u200b");
  const copy = h("div.source.mirror", { style: { width: `${textarea.clientWidth}px` } }, textarea.value.slice(0, textarea.selectionStart), caret);
  textarea.after(copy);
  const top = caret.offsetTop - textarea.scrollTop;
  const below = top < textarea.clientHeight / 2;
  list.style.setProperty("--left", `${caret.offsetLeft}px`);
  list.style.top = below ? `${textarea.offsetTop + top + caret.offsetHeight + 6}px` : "auto";
  list.style.bottom = below ? "auto" : `${textarea.clientHeight - top + 6}px`;
  copy.remove();
}
