import { reportDecision } from "../activity/undo.js";
import { ApiError } from "../api/http.js";
import { duplicateOption } from "../notes/duplicate.js";
import { button, datalist, field, iconButton, input } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { count, folderOf, nameOf } from "../ui/format.js";
import { withMenu } from "../ui/menu.js";
import { pickNote } from "../ui/pick-note.js";
import { route } from "../ui/route.js";

const CHANGED = "Nothing was decided, because the proposal changed after you opened it. Read it again, then decide.";

let deciding = false;

export const isEdit = (proposal) => proposal.kind === "edit";

/** Key bindings that act on whatever `current()` returns when the key is pressed. */
export const triageKeys = (current) => Object.fromEntries([..."afmrwe"].map((key) => [key, () => current()?.keys[key]?.()]));

/** Duplicates first, then look-alikes, each once. */
export function matchesOf({ original, duplicates = [], similar = [] }) {
  const matches = [
    ...(original ? [{ path: original, duplicate: true, reason: "The version that was kept" }] : []),
    ...duplicates.map((path) => ({ path, duplicate: true, reason: "Same name or alias" })),
    ...similar,
  ];
  return matches.filter(({ path }, at) => matches.findIndex((match) => match.path === path) === at);
}

export const proposalAt = async (vault, path) => (await vault.get("/inbox")).proposals.find((proposal) => proposal.path === path);

/**
 * Build the buttons and keys that decide on some proposals, which are new notes or edits. `done` is
 * called after each decision, with the new path of a single note. `review` knows the versions opened.
 */
export function triage(vault, proposals, done, review) {
  const [first] = proposals;
  const single = proposals.length === 1;
  const subject = !single ? count(proposals.length, "proposal") : isEdit(first) ? `the edit to ${nameOf(first.path)}` : first.name;

  async function decide(decision, body, describe) {
    if (deciding) return;
    deciding = true;
    try {
      const [named, etag] = identify(proposals, review);
      const reply = await vault.post(`/inbox/${decision}`, { ...named, ...body }, etag);
      reportDecision(vault, describe(reply), reply);
      await done(decision === "reject" ? undefined : reply.path);
    } catch (error) {
      if (error.status !== 412) throw error;
      for (const { path } of proposals) review.acknowledge?.(path);
      throw new ApiError(412, { error: CHANGED });
    } finally {
      deciding = false;
    }
  }

  const accepted = ({ skipped = [] }) => `Accepted ${skipped.length ? `${proposals.length - skipped.length} of ${subject}` : subject}`;
  const decisions = {
    subject,
    accept: (options) => decide("accept", options, accepted),
    reject: (reason) => decide("reject", { reason }, () => `Rejected ${subject}`),
    mergeInto: (into) => decide("merge", { into }, () => `Merged ${subject} into ${nameOf(into)}`),
  };
  const rejectWithReason = () => askForReason(decisions);
  const kind = !single ? forSeveral : isEdit(first) ? forEdit : forNote;
  const { summary, menu, buttons, keys } = kind(vault, proposals, decisions);

  const bar = h("div.triage", { role: "group", "aria-label": "Triage" },
    h("p.destination", summary),
    h("div.actions",
      withMenu(iconButton("more", "More decisions"), () => [{ label: "Reject with a reason…", icon: "close", run: rejectWithReason }, ...menu]),
      button("Reject", { key: "R", onclick: () => decisions.reject() }),
      buttons));
  return { bar, mergeInto: decisions.mergeInto, keys: { r: () => decisions.reject(), w: rejectWithReason, ...keys } };
}

/** The request fields that name some proposals, and the If-Match header for a single note. */
function identify(proposals, review) {
  const [first] = proposals;
  if (proposals.length === 1) return isEdit(first) ? [{ edit: first.id }] : [{ file: first.path }, review.etagOf(first)];
  const [edits, notes] = [proposals.filter(isEdit), proposals.filter((proposal) => !isEdit(proposal))];
  const etags = Object.fromEntries(notes.map((note) => [note.path, review.etagOf(note)]));
  return [{ ...(edits.length && { edits: edits.map(({ id }) => id) }), ...(notes.length && { files: Object.keys(etags), etags }) }];
}

function forSeveral(vault, proposals, decisions) {
  const accept = () => decisions.accept({ skipBlocked: true });
  const toFolder = proposals.some(isEdit) ? undefined : () => askForFolder(vault, proposals, decisions);
  return {
    summary: `${decisions.subject} selected`,
    menu: [toFolder && { label: "Accept to a folder…", icon: "folder", run: toFolder }],
    buttons: button("Accept", { kind: "primary", key: "A", onclick: accept }),
    keys: { a: accept, f: toFolder },
  };
}

function forEdit(vault, [edit], { accept }) {
  const amend = () => formDialog({
    title: "Amend the edit",
    body: [
      edit.old && h("figure.copyable", h("figcaption", "The note says"), h("pre", edit.old)),
      field("New text", h("textarea", { name: "text", rows: 5, value: edit.new })),
    ],
    action: "Accept as amended",
    submit: ({ text }) => accept({ new: text.value }),
  });
  return {
    summary: edit.stale ? h("span.caution", "The note has changed since this was proposed") : ["Changes ", h("code", edit.path)],
    menu: [{ label: "Open the note", icon: "notes", href: vault.href("notes", { note: edit.path }) }],
    buttons: [
      button("Amend", { key: "E", disabled: edit.stale, onclick: amend }),
      button("Accept", { kind: "primary", key: "A", disabled: edit.stale, onclick: () => accept() }),
    ],
    keys: edit.stale ? {} : { a: () => accept(), e: amend },
  };
}

function forNote(vault, [note], decisions) {
  const duplicate = note.original ?? note.duplicates[0];
  const toFolder = () => askForFolder(vault, [note], decisions);
  const edit = () => vault.go("notes", { note: note.path, mode: "edit" });

  function accept() {
    if (!note.target) return toFolder();
    if (!duplicate) return decisions.accept();
    return formDialog({
      title: "Accept a duplicate?",
      lead: `${duplicate} already has this name or alias. If they are the same thing, merge instead.`,
      action: "Accept anyway",
      danger: true,
      submit: () => decisions.accept({ force: true }),
    });
  }

  async function merge() {
    const likely = matchesOf(note).map(({ path, reason }) => ({ path, title: nameOf(path), hint: reason }));
    const into = await pickNote(vault, `Merge ${note.name} into…`, { likely, except: note.path });
    if (into) await decisions.mergeInto(into);
  }

  const destination = note.target ? ["Files as ", h("code", note.target)] : "This type has no folder: merge it, or choose one.";
  return {
    summary: duplicate ? h("span.caution", note.original ? "Conflicts with " : "Duplicate of ", h("code", duplicate)) : destination,
    menu: [
      { label: "Accept to a folder…", icon: "folder", run: toFolder },
      { label: "Edit first", icon: "edit", run: edit },
      route().tab === "inbox" && { label: "Open to rename or move", icon: "notes", href: vault.href("notes", { note: note.path }) },
    ],
    buttons: [
      button("Merge", { kind: duplicate ? "primary" : null, key: "M", onclick: merge }),
      button("Accept", { kind: duplicate ? null : "primary", key: "A", onclick: accept }),
    ],
    keys: { a: accept, f: toFolder, m: merge, e: edit },
  };
}

function askForFolder(vault, notes, { subject, accept }) {
  const folder = input({ required: true, value: folderOf(notes[0].target ?? "") });
  const folders = new Set(Object.values(vault.schema.types).map((type) => type.folder).filter(Boolean));
  const duplicate = duplicateOption(vault);
  duplicate.option.hidden = !notes.some(({ duplicates, original }) => duplicates.length || original);
  const asked = formDialog({
    title: `Accept ${subject}`,
    lead: notes.some(({ target }) => !target) && "This type has no folder of its own. Choose one, or merge the proposal into a note.",
    body: [field("Folder", folder), datalist(folder, [...folders]), duplicate.option],
    action: "Accept",
    refused: duplicate.refused,
    submit: () => accept({ folder: folder.value.trim(), force: duplicate.forced() }),
  });
  folder.select();
  return asked;
}

const askForReason = ({ subject, reject }) =>
  formDialog({
    title: `Reject ${subject}`,
    body: field("Reason", input({ name: "reason", required: true, maxlength: 500 }), "An agent that proposes this again is told why."),
    action: "Reject",
    danger: true,
    submit: ({ reason }) => reject(reason.value),
  });
