import { dot } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, nameOf } from "../ui/format.js";

/** The route to a proposal: an edit has an id, and a new note a path. */
export const routeTo = (proposal) => (proposal?.kind === "edit" ? { edit: proposal.id } : { note: proposal?.path });

function flag({ warnings = [], stale, original, duplicates = [], similar = [] }) {
  if (warnings.length) return h("span.tag.error", count(warnings.length, "warning"));
  if (stale) return h("span.tag.warning", "Out of date");
  if (original) return h("span.tag.error", "Conflict");
  if (duplicates.length) return h("span.tag.error", "Duplicate");
  return similar.length && h("span.tag.warning", count(similar.length, "look-alike"));
}

/** The two lines that stand for a proposal in a list. */
export const proposalSummary = (vault, proposal) => [
  h("div.row-title", h("span", nameOf(proposal.path)), flag(proposal)),
  h("p.one-line", dot(vault.colorOf(proposal.type)), [proposal.kind === "edit" ? "edit" : proposal.type, proposal.actor, proposal.reason].filter(Boolean).join(" · ")),
];
