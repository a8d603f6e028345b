import { h } from "../ui/dom.js";

/** The caret's position in pixels. A textarea does not report it, so a hidden copy is measured. */
export function caretBox(textarea) {
  const caret = h("span", "\u200b");
  const copy = h("div.source.mirror", { style: { width: `${textarea.clientWidth}px` } }, textarea.value.slice(0, textarea.selectionStart), caret);
  textarea.after(copy);
  const box = { top: caret.offsetTop, left: caret.offsetLeft, height: caret.offsetHeight };
  copy.remove();
  return box;
}

export function revealCaret(textarea) {
  textarea.scrollTop = caretBox(textarea).top - textarea.clientHeight / 2;
}
