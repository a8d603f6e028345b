import { h } from "../ui/dom.js";
import { count, isNote, nameOf, withoutBrackets, withoutEscapes } from "../ui/format.js";

const VERBS = {
  setup: "set up", append: "added to", propose: "proposed", create: "created", save: "edited", delete: "deleted",
  accept: "accepted", reject: "rejected", refile: "moved", merge: "merged", undo: "undid a change to",
  merge_vaults: "merged in", pull: "pulled", push: "pushed", settings: "changed", upload: "uploaded", import: "imported",
  propose_edit: "proposed an edit to", edit: "accepted an edit to",
};
// Proposing an edit changes no file, so only the entry's detail names the note.
const STAGED_EDIT = /^edit \d+ to (.+?\.md)(?:, edit \d|$)/i;

/** Who did what to which note, for one ledger entry. */
export function entrySentence(vault, entry) {
  const edited = STAGED_EDIT.exec(entry.detail)?.[1];
  const paths = entry.paths.length || !edited ? entry.paths : [edited];
  const others = new Set(paths.map(nameOf)).size - 1;
  return [
    h("strong", entry.actor), ` ${VERBS[entry.operation] ?? entry.operation.replaceAll("_", " ")} `,
    paths.length ? subject(vault, entry.operation, paths[0]) : entry.operation === "reject" && "an edit",
    others > 0 && ` and ${count(others, "other")}`,
  ];
}

/** What an entry added, or why it was rejected, if that says more than its sentence. */
export const entryDetail = ({ detail, actor }) => detail && !STAGED_EDIT.test(detail) && withoutEscapes(withoutBrackets(withoutSignature(detail, actor)));

/** A link to the entry's first note, or to its history if the write removed it. */
function subject(vault, operation, note) {
  if (!isNote(note)) return note;
  const mode = ["delete", "reject"].includes(operation) ? "history" : null;
  return h("a", { href: vault.href("notes", { note, mode }) }, nameOf(note));
}

/** A Log line without its date and author, which the row already shows. */
function withoutSignature(detail, actor) {
  const text = /^- \d{4}-\d\d-\d\d — (.*)/s.exec(detail)?.[1] ?? detail;
  return text.endsWith(` (${actor})`) ? text.slice(0, -actor.length - 3) : text;
}
