import { reportDecision } from "../activity/undo.js";
import { duplicateOption } from "../notes/duplicate.js";
import { button, field, iconButton, input, datalist } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { count, folderOf, nameOf } from "../ui/format.js";
import { withMenu } from "../ui/menu.js";
import { pickNote } from "../ui/pick-note.js";
import { route } from "../ui/route.js";

let deciding = false;

/** Key bindings that act on whatever `current()` returns when the key is pressed. */
export const triageKeys = (current) => Object.fromEntries([..."afmrwe"].map((key) => [key, () => current()?.keys[key]()]));

/** Duplicates first, then look-alikes, each once. */
export const matchesOf = ({ duplicates, similar }) => [
  ...duplicates.map((path) => ({ path, duplicate: true, reason: "Same name or alias" })),
  ...similar.filter(({ path }) => !duplicates.includes(path)),
];

export const proposalAt = async (vault, path) => (await vault.get("/inbox")).proposals.find((proposal) => proposal.path === path);

/**
 * Build the buttons and keys that accept, merge or reject some proposals. `done` is called after each
 * decision, with the new path of a single proposal.
 */
export function triage(vault, proposals, done) {
  const [first] = proposals;
  const single = proposals.length === 1;
  const subject = single ? first.name : count(proposals.length, "proposal");
  const files = single ? { file: first.path } : { files: proposals.map(({ path }) => path) };
  const duplicates = proposals.flatMap((proposal) => proposal.duplicates);
  const needsFolder = proposals.some((proposal) => !proposal.target);

  async function decide(decision, body, text) {
    if (deciding) return;
    deciding = true;
    try {
      const reply = await vault.post(`/inbox/${decision}`, { ...files, ...body });
      reportDecision(vault, text, reply);
      await done(decision === "reject" ? undefined : reply.path);
    } finally {
      deciding = false;
    }
  }

  const file = (options) => decide("accept", options, `Accepted ${subject}`);
  const reject = (reason) => decide("reject", { reason }, `Rejected ${subject}`);
  const mergeInto = (into) => decide("merge", { into }, `Merged ${subject} into ${nameOf(into)}`);

  function accept() {
    if (needsFolder) return acceptTo();
    if (!duplicates.length) return file();
    return formDialog({
      title: "Accept a duplicate?",
      lead: `${duplicates.join(", ")} already has this name or alias. If they are the same thing, merge instead.`,
      action: "Accept anyway",
      danger: true,
      submit: () => file({ force: true }),
    });
  }

  function acceptTo() {
    const folder = input({ required: true, value: folderOf(first.target ?? "") });
    const folders = new Set(Object.values(vault.schema.types).map((type) => type.folder).filter(Boolean));
    const duplicate = duplicateOption(vault);
    duplicate.option.hidden = !duplicates.length;
    const asked = formDialog({
      title: `Accept ${subject}`,
      lead: needsFolder && "This type has no folder of its own. Choose one, or merge the proposal into a note.",
      body: [field("Folder", folder), datalist(folder, [...folders]), duplicate.option],
      action: "Accept",
      refused: duplicate.refused,
      submit: () => file({ folder: folder.value.trim(), force: duplicate.forced() }),
    });
    folder.select();
    return asked;
  }

  async function merge() {
    if (!single) return;
    const likely = matchesOf(first).map(({ path, reason }) => ({ path, title: nameOf(path), hint: reason }));
    const into = await pickNote(vault, `Merge ${subject} into…`, { likely, except: first.path });
    if (into) await mergeInto(into);
  }

  const rejectWithReason = () =>
    formDialog({
      title: `Reject ${subject}`,
      body: field("Reason", input({ name: "reason", required: true, maxlength: 500 }), "An agent that proposes this name again is told why."),
      action: "Reject",
      danger: true,
      submit: ({ reason }) => reject(reason.value),
    });

  const edit = () => single && vault.go("notes", { note: first.path, mode: "edit" });

  const bar = h("div.triage", { role: "group", "aria-label": "Triage" },
    h("p.destination", single ? destination(first) : `${subject} selected`),
    h("div.actions",
      withMenu(iconButton("more", "More decisions"), () => [
        { label: "Accept to a folder…", icon: "folder", run: acceptTo },
        { label: "Reject with a reason…", icon: "close", run: rejectWithReason },
        single && { label: "Edit first", icon: "edit", run: edit },
        single && route().tab === "inbox" && { label: "Open to refile", icon: "notes", href: vault.href("notes", { note: first.path }) },
      ]),
      button("Reject", { key: "R", onclick: () => reject() }),
      single && button("Merge", { kind: duplicates.length ? "primary" : null, key: "M", onclick: merge }),
      button("Accept", { kind: single && duplicates.length ? null : "primary", key: "A", onclick: accept })));

  return { bar, mergeInto, keys: { a: accept, f: acceptTo, m: merge, r: () => reject(), w: rejectWithReason, e: edit } };
}

function destination({ target, duplicates }) {
  if (duplicates.length) return h("span.caution", "Duplicate of ", h("code", duplicates[0]));
  return target ? ["Files as ", h("code", target)] : "This type has no folder: merge it, or choose one.";
}
