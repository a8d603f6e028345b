import { feed } from "../activity/feed.js";
import { button, empty } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { nameOf } from "../ui/format.js";
import { paneBar, toNote } from "./pane.js";

export function pane(vault, path, signal) {
  const note = vault.href("notes", toNote(path));
  const versions = feed(vault, signal, {
    path,
    load: async (page) => (await vault.get("/history", { path, ...page })).versions,
    nothing: () => empty("activity", "No versions yet", "Verger has not written to this note. Each write that it makes is listed here."),
  });
  return [
    paneBar(note, path, button("Back to the note", { kind: "quiet", icon: "notes", href: note })),
    h("div.pane-body", h("div.column", h("h1.note-title", `History of ${nameOf(path)}`), versions)),
  ];
}
