import { button } from "./controls.js";
import { h } from "./dom.js";

/** Text with a button that copies it. */
export function copyable(label, text) {
  const shown = h("pre", { "aria-label": label, tabindex: 0 }, text);
  const copy = button("Copy", { kind: "quiet", icon: "copy", "aria-label": `Copy: ${label}`, onclick() {
    // `navigator.clipboard` is missing on plain HTTP, which is how a LAN reaches the server.
    getSelection().selectAllChildren(shown);
    if (document.execCommand("copy")) copy.lastChild.textContent = "Copied";
  } });
  return h("figure.copyable", h("figcaption", label, copy), shown);
}
