import { iconButton } from "./controls.js";
import { h } from "./dom.js";

const SHOWN_MS = 8000;

/** Say what just happened. The newest message replaces the last; an error stays until dismissed. */
export function toast(text, { tone = "plain", detail, action } = {}) {
  const element = h(`div.toast.${tone}`,
    h("div.toast-text", text, detail && h("small", detail)),
    action,
    iconButton("close", "Dismiss", { onclick: () => element.remove() }));
  action?.addEventListener("click", () => element.remove());
  document.getElementById("toasts").replaceChildren(element);
  if (tone !== "error") setTimeout(() => element.remove(), SHOWN_MS);
}
