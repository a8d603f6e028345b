import { reportDecision } from "../activity/undo.js";
import { isOwner } from "../api/session.js";
import { draft } from "../editor/drafts.js";
import { proposalAt, triage, triageKeys } from "../inbox/triage.js";
import { banner, button, empty, iconButton } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { nameOf } from "../ui/format.js";
import { onKeys } from "../ui/keys.js";
import { withMenu } from "../ui/menu.js";
import { pickNote } from "../ui/pick-note.js";
import { failure, region } from "../ui/region.js";
import { route } from "../ui/route.js";
import { connections, noteHead } from "./header.js";
import { paneBar, toNote, wasDeleted } from "./pane.js";
import { noteBody, scrollToHeading } from "./prose.js";
import { refileBar } from "./refile.js";

/** How far each note was read, so that the back button returns there. */
const scrolled = new Map();

/** One note, to read and to act on. */
export function pane(vault, path, signal) {
  const tools = h("div.actions");
  const refiling = h("div");
  const deciding = h("div.triage-slot");
  const place = `${vault.id}/${path}`;
  const content = h("div.pane-body", { onscroll: () => scrolled.set(place, content.scrollTop) });
  const open = (note) => signal.aborted || vault.go("notes", toNote(note), { replace: true });
  const edit = () => vault.go("notes", toNote(path, "edit"));
  let gone = false;
  let decisions;

  async function load() {
    if (gone) return null;
    const text = await vault.readRendered(path);
    return { ...text, proposal: text.note.inInbox && (await proposalAt(vault, path)) };
  }

  function draw(text) {
    fill(tools, text && toolbar(vault, text.note, { edit, open, refiling }));
    decisions = isOwner() && text?.proposal ? triage(vault, [text.proposal], open) : undefined;
    fill(deciding, decisions?.bar);
    if (!text) return missing(vault, path);
    const unsaved = isOwner() && draft(vault.id, path).read();
    return h("article.note",
      h("div.note-main",
        unsaved && banner("warning", "You have unsaved changes to this note.", button("Continue editing", { onclick: edit })),
        noteHead(vault, text),
        noteBody(vault, text)),
      connections(vault, text.note));
  }

  const refresh = region(content, load, draw, (error, retry) => (error.status === 404 ? draw(null) : failure(error, retry)));
  refresh().then(() => (route().heading ? scrollToHeading(content, route().heading) : content.scrollTo(0, scrolled.get(place) ?? 0)));
  vault.onChange(signal, (events) => {
    const move = events.findLast((event) => event.from === path && event.path !== path && event.type !== "inbox.rejected");
    if (move) return open(move.path);
    gone = !events.some(({ type }) => type === "resync") && (wasDeleted(events, path) ?? gone);
    return refresh();
  });
  if (isOwner()) onKeys(signal, { ...triageKeys(() => decisions), e: edit });
  return [paneBar(vault.href("notes", toNote()), path, tools), refiling, deciding, content];
}

function toolbar(vault, note, { edit, open, refiling }) {
  const { path } = note;
  const refile = () => fill(refiling, refileBar(vault, note, open, () => fill(refiling))).querySelector("select").focus();
  const changes = [
    "-",
    !note.inInbox && { label: "Merge into another note…", icon: "merge", run: () => merge(vault, path, open) },
    { label: "Delete…", icon: "trash", run: () => remove(vault, path, open) },
  ];
  return [
    isOwner() && [
      button("Edit", { kind: "quiet", icon: "edit", onclick: edit }),
      button("Refile", { kind: "quiet", icon: "folder", onclick: refile }),
    ],
    withMenu(iconButton("more", "More actions"), () => [
      { label: "History", icon: "activity", href: vault.href("notes", toNote(path, "history")) },
      { label: "Show in the graph", icon: "graph", href: vault.href("graph", { note: path }) },
      ...(isOwner() ? changes : []),
    ]),
  ];
}

async function merge(vault, path, open) {
  const into = await pickNote(vault, `Merge ${nameOf(path)} into…`, { except: path });
  if (!into) return;
  await formDialog({
    title: `Merge into ${nameOf(into)}?`,
    lead: `The content of ${path} moves into ${into}, and its name becomes an alias there.`,
    action: "Merge",
    async submit() {
      reportDecision(vault, `Merged into ${nameOf(into)}`, await vault.post("/notes/merge", { path, into }));
      open(into);
    },
  });
}

const remove = (vault, path, open) =>
  formDialog({
    title: `Delete ${nameOf(path)}?`,
    lead: "Links to it will be left unresolved. You can bring it back from Activity.",
    action: "Delete",
    danger: true,
    async submit() {
      reportDecision(vault, `Deleted ${nameOf(path)}`, await vault.delete(path));
      open();
    },
  });

export function missing(vault, path) {
  const kept = draft(vault.id, path);
  const unsaved = kept.read();
  function discard() {
    kept.clear();
    vault.go("notes", toNote());
  }
  return empty("notes", "This note is not here", "It may have been moved, merged or deleted. Its history tells which.",
    button("See its history", { href: vault.href("notes", toNote(path, "history")) }),
    unsaved && h("textarea.rescued", { readonly: true, "aria-label": "Your unsaved text", value: unsaved.text }),
    unsaved && button("Discard this text", { onclick: discard }));
}
