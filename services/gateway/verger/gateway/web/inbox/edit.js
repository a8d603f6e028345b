import { banner } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { nameOf } from "../ui/format.js";
import { byline, cautions, revealed } from "./review.js";

/** One piece of the server's word diff: text that stays, or words that are removed and added. */
const piece = ([removed, added]) =>
  (removed === added ? revealed(added) : [removed && h("del", revealed(removed)), added && h("ins", revealed(added))]);

/** An agent's correction to a note: its reason, and the changed words among those around them. */
export const editCard = (vault, edit) =>
  h("div.comparison",
    h("article.card", { "aria-label": "Proposed edit" },
      h("header.card-bar", h("span.tag.good", "Edit"), h("a.path", { href: vault.href("notes", { note: edit.path }) }, h("bdi", edit.path))),
      h("div.card-body.stack",
        byline(edit),
        h("h2.note-title", { dir: "auto" }, nameOf(edit.path)),
        edit.stale && banner("warning", "The note no longer has the text that this edit replaces, so the edit can only be rejected."),
        cautions(vault, edit),
        edit.reason && h("p.verbatim", h("strong", "Why: "), revealed(edit.reason)),
        h("p.word-diff", h("span.context", edit.before), edit.pieces.map(piece), h("span.context", edit.after)))));
