import { h } from "../core/dom.js";
import { route } from "../core/route.js";
import { count, folderOf, nameOf } from "../core/words.js";
import { clash } from "../notes/clash.js";
import { button, field, iconButton, input, offer } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { withMenu } from "../ui/menu.js";
import { pickNote } from "../ui/pick-note.js";
import { decided } from "./decisions.js";

let deciding = false;

/** Bind the keys of whichever gestures `current` returns at the time. */
export const triageKeys = (current) => Object.fromEntries([..."afmrwe"].map((key) => [key, () => current()?.keys[key]()]));

/** Duplicates first, then look-alikes, each once. */
export const matchesOf = ({ duplicates, similar }) => [
  ...duplicates.map((path) => ({ path, duplicate: true, reason: "Same name or alias" })),
  ...similar.filter(({ path }) => !duplicates.includes(path)),
];

export const proposalAt = async (vault, path) => (await vault.get("/inbox")).proposals.find((proposal) => proposal.path === path);

/**
 * The gestures on some proposals, as a bar and as keys. `done` hears of each decision, with the path
 * where a single proposal ended up.
 */
export function triage(vault, proposals, done) {
  const [first] = proposals;
  const single = proposals.length === 1;
  const subject = single ? first.name : count(proposals.length, "proposal");
  const files = single ? { file: first.path } : { files: proposals.map(({ path }) => path) };
  const duplicates = proposals.flatMap((proposal) => proposal.duplicates);
  const homeless = proposals.some((proposal) => !proposal.target);

  async function decide(gesture, body, text) {
    if (deciding) return;
    deciding = true;
    try {
      const reply = await vault.post(`/inbox/${gesture}`, { ...files, ...body });
      decided(vault, text, reply);
      await done(gesture === "reject" ? undefined : reply.path);
    } finally {
      deciding = false;
    }
  }

  const file = (options) => decide("accept", options, `Accepted ${subject}`);
  const reject = (reason) => decide("reject", { reason }, `Rejected ${subject}`);
  const mergeInto = (into) => decide("merge", { into }, `Merged ${subject} into ${nameOf(into)}`);

  function accept() {
    if (homeless) return acceptTo();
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
    const duplicate = clash(vault);
    duplicate.option.hidden = !duplicates.length;
    const asked = formDialog({
      title: `Accept ${subject}`,
      lead: homeless && "This type has no folder of its own. Choose one, or merge the proposal into a note.",
      body: [field("Folder", folder), offer(folder, [...folders]), duplicate.option],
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
    h("p", single ? verdict(first) : `${subject} selected`),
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

function verdict({ target, duplicates }) {
  if (duplicates.length) return h("span.caution", "Duplicate of ", h("code", duplicates[0]));
  return target ? ["Files as ", h("code", target)] : "This type has no folder: merge it, or choose one.";
}
