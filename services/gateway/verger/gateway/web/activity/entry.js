import { h } from "../ui/dom.js";
import { count, nameOf, withoutBrackets } from "../ui/format.js";

const VERBS = {
  setup: "set up", append: "added to", propose: "proposed", create: "created", save: "edited", delete: "deleted",
  accept: "accepted", reject: "rejected", refile: "moved", merge: "merged", undo: "undid a change to",
  merge_vaults: "merged in", pull: "pulled", push: "pushed", settings: "changed", upload: "uploaded", import: "imported",
  propose_edit: "proposed an edit to", edit: "accepted an edit to",
};

/** Who did what to which note, for one ledger entry. */
export function entrySentence(vault, entry) {
  const others = new Set(entry.paths.map(nameOf)).size - 1;
  return [
    h("strong", entry.actor), ` ${VERBS[entry.operation] ?? entry.operation.replaceAll("_", " ")} `,
    entry.paths.length && subject(vault, entry),
    others > 0 && ` and ${count(others, "other")}`,
  ];
}

export const entryDetail = ({ detail, actor }) => withoutBrackets(withoutSignature(detail, actor));

/** A link to the entry's first note, or to its history if the write removed it. */
function subject(vault, { operation, paths: [note] }) {
  if (!/\.md$/i.test(note)) return note;
  const mode = ["delete", "reject"].includes(operation) ? "history" : null;
  return h("a", { href: vault.href("notes", { note, mode }) }, nameOf(note));
}

/** A Log line without its date and author, which the row already shows. */
function withoutSignature(detail, actor) {
  const text = /^- \d{4}-\d\d-\d\d — (.*)/s.exec(detail)?.[1] ?? detail;
  return text.endsWith(` (${actor})`) ? text.slice(0, -actor.length - 3) : text;
}
