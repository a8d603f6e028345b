import { canWrite } from "../api/session.js";
import { button, choice, disableWhile } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { count, nameOf } from "../ui/format.js";
import { toast } from "../ui/toast.js";

/** This page's decisions, oldest first, for the undo key. */
const made = [];

const sentences = (...texts) => texts.filter(Boolean).join(" ");
const uncommitted = ({ committed, reason }) => !committed && reason && `Not committed: ${reason}`;
const leftWaiting = ({ path, reason }) => `${nameOf(path)} still waits: ${reason}`;

/** Report a decision, say if git could not record it, and offer to take it back. */
export function reportDecision(vault, text, reply) {
  const { id } = reply;
  if (id) made.push({ vault: vault.id, id });
  toast(text, {
    detail: sentences(uncommitted(reply), ...(reply.warnings ?? []), ...(reply.skipped ?? []).slice(0, 3).map(leftWaiting)),
    action: id && button("Undo", { icon: "undo", onclick: () => undo(vault, { id }) }),
  });
}

/** `what` is `{ id }`, `{ run }` or `{ actor, since }`. */
export async function undo(vault, what) {
  const at = made.findIndex((decision) => decision.vault === vault.id && decision.id === what.id);
  if (at >= 0) made.splice(at, 1);
  const reply = await vault.post("/undo", what);
  const names = new Set(reply.paths.map(nameOf));
  const kept = reply.kept.length && `Kept ${count(reply.kept.length, "write")} that later changes depend on.`;
  toast(`Undone: ${names.size === 1 ? [...names][0] : count(names.size, "note")}`, { detail: sentences(kept, uncommitted(reply)) });
  return reply;
}

/** Ask before undoing many writes. If later changes depend on some of them, offer to undo the rest. */
export function confirmUndo(vault, what, wording) {
  const skip = choice("Keep the writes that later changes depend on, and undo the rest", {});
  skip.hidden = true;
  return formDialog({
    ...wording,
    body: skip,
    danger: true,
    refused({ details }) {
      if (details.paths) skip.hidden = false;
    },
    submit: () => undo(vault, { ...what, skipBlocked: skip.control.checked }),
  });
}

export function undoLast(vault) {
  const last = made.findLast((decision) => decision.vault === vault.id);
  return last ? undo(vault, { id: last.id }) : toast("Nothing to undo here. Earlier decisions are in Activity.");
}

export function commitButton(vault) {
  async function commit() {
    const reply = await vault.post("/commit");
    toast(reply.committed ? "Committed" : "Not committed", { detail: reply.reason });
  }
  return canWrite() && button("Commit now", { onclick: disableWhile(commit) });
}
