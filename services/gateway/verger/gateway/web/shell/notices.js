import { banner, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";

export const notices = h("div.notices");

const shown = new Set();
const offline = banner("warning", "The connection is lost. Reconnecting…");

/** Show a warning above every view, once, until it is dismissed. */
export function warnOnce(text) {
  if (!text || shown.has(text)) return;
  shown.add(text);
  const notice = banner("warning", text, iconButton("close", "Dismiss warning", { onclick: () => notice.remove() }));
  notices.append(notice);
}

export function showConnection(connected) {
  if (connected) offline.remove();
  else notices.prepend(offline);
}
