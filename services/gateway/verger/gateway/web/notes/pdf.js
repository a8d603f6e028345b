import { button, empty } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { isPdf, nameOf } from "../ui/format.js";
import { route } from "../ui/route.js";
import { paneBar, toNote } from "./pane.js";

/** The browser's own PDF viewer, or null if it has none, as on most phones. */
export const pdfFrame = (url, title, page = 1) =>
  (navigator.pdfViewerEnabled ? h("iframe.pdf", { src: `${url}#page=${page}&navpanes=0&view=FitH`, title, loading: "lazy" }) : null);

/** A file that is not a note. A PDF opens in place, and anything else can be downloaded. */
export function pane(vault, path) {
  const url = vault.attachmentUrl(path);
  const open = (kind) => button("Open the file", { kind, icon: "open", href: url, target: "_blank" });
  const frame = isPdf(path) && pdfFrame(url, nameOf(path), Number(route().page) || 1);
  return [
    paneBar(vault.href("notes", toNote()), path, frame && open("quiet")),
    frame || empty("notes", nameOf(path), "This file cannot be shown here.", open("primary")),
  ];
}
