import { banner, button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { dayAndTime, nameOf } from "../ui/format.js";

// Characters that draw nothing or reorder the text around them. Those inside an emoji are left alone.
const INVISIBLE = /(\p{RGI_Emoji})|[[\p{Cc}\p{Cf}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]--[\t\n\r]]|\r(?!\n)/gv;

/** Text in which each invisible character is spelled out as its code point. */
export function revealed(text) {
  const parts = [];
  let at = 0;
  for (const { 0: character, 1: emoji, index } of text.matchAll(INVISIBLE)) {
    if (emoji) continue;
    const code = character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    parts.push(text.slice(at, index), h("span.invisible", { title: "An invisible character" }, `U+${code}`));
    at = index + character.length;
  }
  return [...parts, text.slice(at)];
}

/**
 * Remembers which version of each proposal the reviewer opened. A decision names that version, so
 * text that arrives while the proposal is open is not filed unseen, although the page shows it at once.
 */
export function reviewedVersions() {
  const versions = new Map();
  return {
    etagOf: ({ path, etag }) => versions.get(path)?.opened ?? etag,
    /** Record the version on screen. Returns whether it differs from the one that was opened. */
    show(path, etag) {
      const opened = versions.get(path)?.opened ?? etag;
      versions.set(path, { opened, shown: etag });
      return opened !== etag;
    },
    /** Count the version on screen as read, once the reviewer has been told that it changed. */
    acknowledge(path) {
      const { shown } = versions.get(path) ?? {};
      versions.set(path, { opened: shown, shown });
    },
  };
}

/** Who wrote a proposal, as the ledger knows it. What its text claims does not count. */
export function byline({ actor, time, contributors = [], kind }) {
  const verb = kind === "conflict" ? "Conflict from a sync by" : "Proposed by";
  return h("p.hint.byline",
    actor ? [verb, " ", h("strong", actor)] : "Put in the inbox outside Verger",
    contributors.length && [", with lines by ", h("strong", contributors.join(", "))],
    time && ` · ${dayAndTime(time)}`);
}

/** What a reviewer must know before accepting: hidden or active text, and the notes that it retires. */
export const cautions = (vault, { warnings = [], retires = [] }) => [
  warnings.map((warning) => banner("warning", warning)),
  retires.length && banner("warning", ["Accepting this retires ",
    retires.map((note, at) => [at && ", ", h("a", { href: vault.href("notes", { note }) }, nameOf(note))]), "."]),
];

/** A proposal for review: `formatted`, and every character of its source, which leads if it has warnings. */
export function proposalBody(vault, proposal, { content, etag }, review, formatted) {
  const changed = review.show(proposal.path, etag) && banner("warning", "This proposal has changed since you opened it.",
    button("I have read it again", { onclick() {
      review.acknowledge(proposal.path);
      changed.remove();
    } }));
  const source = h("section.full-text", { "aria-label": "Full text" }, h("h2", "Full text, as it will be filed"), h("pre", revealed(content)));
  return h("div.stack",
    changed,
    byline(proposal),
    cautions(vault, proposal),
    proposal.warnings?.length ? [source, h("div", formatted)] : [h("div", formatted), source]);
}
