import { canWrite } from "../api/session.js";
import { hunks, linesOf } from "../editor/lines.js";
import { noteHead } from "../notes/header.js";
import { noteBody } from "../notes/prose.js";
import { button } from "../ui/controls.js";
import { diffFigure } from "../ui/diff.js";
import { h } from "../ui/dom.js";
import { capitalised } from "../ui/format.js";
import { proposalBody } from "./review.js";
import { matchesOf } from "./triage.js";

const MAX_MATCHES = 4;

export async function loadComparison(vault, proposal) {
  const matches = matchesOf(proposal).slice(0, MAX_MATCHES);
  // A skipped file claims its name and so can be a duplicate, yet it cannot be read.
  const readMatch = async (match) => ({ ...match, text: await vault.readRendered(match.path).catch(() => null) });
  const [text, ...others] = await Promise.all([vault.readRendered(proposal.path), ...matches.map(readMatch)]);
  return { proposal, text, matches: others };
}

/** A proposal beside the notes that may already be the same thing. */
export function comparison(vault, { proposal, text, matches }, review, mergeInto) {
  const formatted = (shown) => [noteHead(vault, shown, "h2"), noteBody(vault, shown)];
  const matchCard = ({ path, duplicate, reason, text: other }) =>
    h("article.card.match", { "aria-label": path },
      h("header.card-bar",
        h(duplicate ? "span.tag.error" : "span.tag.warning", duplicate ? "Duplicate" : "Look-alike"),
        h("span.hint.reason", { title: reason }, capitalised(reason))),
      other && h("div.card-body", formatted(other)),
      h("footer.card-bar",
        h("a.path", { href: vault.href("notes", { note: path }) }, h("bdi", path)),
        canWrite() && other && button("Merge into this", { icon: "merge", onclick: () => mergeInto(path) })));

  return h("div.comparison",
    matches[0]?.duplicate && matches[0].text && differences(matches[0], text),
    h("article.card", { "aria-label": "Proposal" },
      h("header.card-bar",
        h("span.tag.good", proposal.original ? "Other version" : "Proposal"),
        h("span.hint", !matches.length && "Nothing in the vault looks like it")),
      h("div.card-body", proposalBody(vault, proposal, text, review, formatted(text)))),
    matches.length && h("div.stack", matches.map(matchCard)));
}

/** A diff between a proposal and its duplicate, if they are nearly equal, as after a sync conflict. */
function differences({ path, text }, proposed) {
  const [before, after] = [text, proposed].map(({ content }) => linesOf(content));
  const lines = hunks(before, after).flatMap(({ from, to, lines: added }) =>
    [...before.slice(from, to).map((line) => `-${line}`), ...added.map((line) => `+${line}`)]);
  if (lines.length > Math.min(before.length, after.length) / 2) return null;
  return diffFigure(`How it differs from ${path}`, lines.length ? lines : ["They are the same."]);
}
