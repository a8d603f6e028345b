import { hunks } from "../editor/lines.js";
import { banner } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { nameOf } from "../ui/format.js";
import { byline, cautions, revealed } from "./review.js";

// A link is one word, and so is `O'Brien`, `1,200.50` or `2031-02-03`.
const WORD = /\[\[[^\[\]\n]*\]\]|\p{RGI_Emoji}|[\p{L}\p{N}\p{M}]+(?:[\-.,:'’@][\p{L}\p{N}\p{M}]+)*|\s+|./gsv;
const wordsOf = (text) => text.match(WORD) ?? [];

/** `before` with the words that `after` removes and adds marked in place. */
export function wordDiff(before, after) {
  const words = wordsOf(before);
  const changes = [];
  for (const hunk of hunks(words, wordsOf(after))) {
    const last = changes.at(-1);
    // Changes that only a space parts read better as one phrase.
    if (last && hunk.from === last.to + 1 && words[last.to] === " ") Object.assign(last, { to: hunk.to, lines: [...last.lines, " ", ...hunk.lines] });
    else changes.push(hunk);
  }
  const text = (from, to) => revealed(words.slice(from, to).join(""));
  return [
    changes.map(({ from, to, lines: added }, at) => [
      text(changes[at - 1]?.to ?? 0, from),
      from < to && h("del", text(from, to)),
      added.length && h("ins", revealed(added.join(""))),
    ]),
    text(changes.at(-1)?.to ?? 0),
  ];
}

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
        h("p.word-diff", h("span.context", edit.before), wordDiff(edit.old, edit.new), h("span.context", edit.after)))));
