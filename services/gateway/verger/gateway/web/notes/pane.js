import { iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { route } from "../ui/route.js";

/** The route to a note that keeps the list's search and filter. With no path, to the list. */
export function toNote(note, mode) {
  const { q, type, folder, tag, by } = route();
  return { q, type, folder, tag, by, note, mode };
}

/** The bar above a detail pane. Its back button shows on a phone, where the list is out of sight. */
export const paneBar = (back, label, ...actions) =>
  h("header.pane-bar",
    iconButton("back", "Back", { href: back, "data-phone": true }),
    h("span.path", { title: label }, h("bdi", label)),
    actions);

/** Whether the path's last change in these events deleted it. Undefined if they do not mention it. */
export function wasDeleted(events, path) {
  const last = events.flatMap((event) => event.changes ?? []).findLast((change) => change.path === path);
  return last && last.change === "deleted";
}
