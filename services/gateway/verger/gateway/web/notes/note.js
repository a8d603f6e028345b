import { reportDecision } from "../activity/undo.js";
import { canWrite, isOwner } from "../api/session.js";
import { draft } from "../editor/drafts.js";
import { proposalBody, reviewedVersions } from "../inbox/review.js";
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
import { toast } from "../ui/toast.js";
import { connections } from "./connections.js";
import { noteHead } from "./header.js";
import { paneBar, toNote, wasDeleted } from "./pane.js";
import { noteBody, outlineOf, scrollToHeading, scrollToLine } from "./prose.js";
import { moveForm, renameForm } from "./refile.js";
import { enableTasks } from "./tasks.js";

/** How far each note was read, so that the back button returns there. */
const scrolled = new Map();

/** One note, to read and to act on. */
export function pane(vault, path, signal) {
  const tools = h("div.actions");
  const moving = h("div");
  const deciding = h("div.triage-slot");
  const place = `${vault.id}/${path}`;
  const content = h("div.pane-body", { onscroll: () => scrolled.set(place, content.scrollTop) });
  const linked = connections(vault, path);
  const review = reviewedVersions();
  const open = (note) => signal.aborted || vault.go("notes", toNote(note), { replace: true });
  const edit = () => vault.go("notes", toNote(path, "edit"));
  let gone = false;
  let decisions;

  async function load() {
    if (gone) return null;
    const text = await vault.readRendered(path);
    linked.refresh(text.note);
    return { ...text, proposal: text.note.inInbox && (await proposalAt(vault, path)) };
  }

  function draw(text) {
    const body = text && noteBody(vault, text);
    fill(tools, text && toolbar(vault, text, { edit, open, moving, outline: outlineOf(body) }));
    decisions = canWrite() && text?.proposal ? triage(vault, [text.proposal], open, review) : undefined;
    fill(deciding, decisions?.bar);
    if (!text) return missing(vault, path);
    if (canWrite() && !text.proposal) enableTasks(body, vault, text);
    const unsaved = canWrite() && draft(vault.id, path).read();
    const formatted = [noteHead(vault, text), body];
    return h("article.note",
      h("div.note-main",
        unsaved && banner("warning", "You have unsaved changes to this note.", button("Continue editing", { onclick: edit })),
        text.proposal ? proposalBody(vault, text.proposal, text, review, formatted) : formatted),
      linked.element);
  }

  function scrollToStart() {
    const { heading, line } = route();
    if (line) scrollToLine(content, Number(line));
    else if (heading) scrollToHeading(content, heading);
    else content.scrollTo(0, scrolled.get(place) ?? 0);
  }

  const refresh = region(content, load, draw, (error, retry) => (error.status === 404 ? draw(null) : failure(error, retry)));
  // The first load may be overtaken by a live update, and then draws nothing.
  new MutationObserver((_, observer) => {
    observer.disconnect();
    scrollToStart();
  }).observe(content, { childList: true });
  refresh();
  vault.onChange(signal, (events) => {
    const move = events.findLast((event) => event.from === path && event.path !== path && event.type !== "inbox.rejected");
    if (move) return open(move.path);
    gone = !events.some(({ type }) => type === "resync") && (wasDeleted(events, path) ?? gone);
    return refresh();
  });
  if (canWrite()) onKeys(signal, { ...triageKeys(() => decisions), e: edit });
  return [paneBar(vault.href("notes", toNote()), path, tools), moving, deciding, content];
}

function toolbar(vault, text, { edit, open, moving, outline }) {
  const { note, etag } = text;
  const { path } = note;
  const show = (form) => () => fill(moving, form(vault, text, open, () => fill(moving))).querySelector("select, input").focus();
  const changes = [
    "-",
    { label: "Rename", icon: "compose", run: show(renameForm), phone: true },
    { label: "Move", icon: "folder", run: show(moveForm), phone: true },
    !note.inInbox && { label: "Merge into another note…", icon: "merge", run: () => merge(vault, path, etag, open) },
    { label: "Delete…", icon: "trash", run: () => remove(vault, path, etag, open) },
  ];
  return [
    outline.length > 1 && withMenu(button("Outline", { kind: "quiet", icon: "outline" }), () => outline),
    canWrite() && [
      button("Edit", { kind: "quiet", icon: "edit", onclick: edit }),
      button("Rename", { kind: "quiet", icon: "compose", "data-desktop": true, onclick: show(renameForm) }),
      button("Move", { kind: "quiet", icon: "folder", "data-desktop": true, onclick: show(moveForm) }),
    ],
    withMenu(iconButton("more", "More actions"), () => [
      { label: "History", icon: "activity", href: vault.href("notes", toNote(path, "history")) },
      { label: "Show in the graph", icon: "graph", href: vault.href("graph", { note: path }) },
      isOwner() && !note.inInbox && (note.hidden
        ? { label: "Change what agents see…", icon: "eye", href: vault.href("settings") }
        : { label: "Hide from agents", icon: "hidden", run: () => hide(vault, path) }),
      ...(canWrite() ? changes : []),
    ]),
  ];
}

async function hide(vault, path) {
  await vault.post("/privacy", { hide: [path] });
  toast(`Agents can no longer see ${nameOf(path)}`);
}

async function merge(vault, path, etag, open) {
  const into = await pickNote(vault, `Merge ${nameOf(path)} into…`, { except: path });
  if (!into) return;
  await formDialog({
    title: `Merge into ${nameOf(into)}?`,
    lead: `The content of ${path} moves into ${into}, and its name becomes an alias there.`,
    action: "Merge",
    async submit() {
      reportDecision(vault, `Merged into ${nameOf(into)}`, await vault.post("/notes/merge", { path, into }, etag));
      open(into);
    },
  });
}

const remove = (vault, path, etag, open) =>
  formDialog({
    title: `Delete ${nameOf(path)}?`,
    lead: "Links to it will lead nowhere. You can bring it back from Activity.",
    action: "Delete",
    danger: true,
    async submit() {
      reportDecision(vault, `Deleted ${nameOf(path)}`, await vault.delete(path, etag));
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
