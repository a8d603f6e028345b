import { canWrite } from "../api/session.js";
import { button, iconButton, disableWhile } from "../ui/controls.js";
import { diffFigure } from "../ui/diff.js";
import { fill, h } from "../ui/dom.js";
import { timeOfDay, day, dayAndTime } from "../ui/format.js";
import { withMenu } from "../ui/menu.js";
import { region } from "../ui/region.js";
import { entryDetail, entrySentence } from "./entry.js";
import { confirmUndo, undo } from "./undo.js";

const PAGE = 50;

/** Ledger entries by day, each with its diff and its undo. `load` takes `{ before, limit }`; `path` narrows the diffs to one note. */
export function feed(vault, signal, { load, nothing, path }) {
  const element = h("div.feed");
  const diffs = new Map();
  let pages = 1;

  async function loadPages() {
    const entries = [];
    for (let page = 0; page < pages && entries.length === page * PAGE; page++) {
      entries.push(...(await load({ before: entries.at(-1)?.id, limit: PAGE })));
    }
    return { entries, more: entries.length === pages * PAGE };
  }

  function draw({ entries, more }) {
    if (!entries.length) return nothing();
    const older = () => refresh(pages++);
    return [
      entries.map((entry, at) => [
        (!at || day(entry.time) !== day(entries[at - 1].time)) && h("h2", day(entry.time)),
        entryRow(vault, entry, diffs, path),
      ]),
      more && button("Show older", { kind: "quiet", onclick: older }),
    ];
  }

  const refresh = region(element, loadPages, draw);
  refresh();
  vault.onChange(signal, refresh);
  return element;
}

/** `diffs` holds the diffs that are open, which outlive a redraw. */
function entryRow(vault, entry, diffs, path) {
  const { id, actor, time, paths, run, undone } = entry;
  const changes = h("div", diffs.get(id));
  const toggle = button("Changes", { kind: "quiet", "aria-expanded": diffs.has(id), onclick: showChanges });

  async function showChanges() {
    if (!diffs.delete(id)) diffs.set(id, (await changedFiles(vault, id, path)).map(fileDiff));
    toggle.ariaExpanded = diffs.has(id);
    fill(changes, diffs.get(id));
  }

  return h(undone ? "article.entry.undone" : "article.entry",
    h("time", { datetime: time }, timeOfDay(time)),
    h("div.entry-text",
      h("p", entrySentence(vault, entry), undone ? h("span.tag", "Undone") : entry.seen === false && h("span.tag.good", "New")),
      entryDetail(entry) && h("blockquote", entryDetail(entry))),
    h("div.actions",
      paths.length && toggle,
      canWrite() && !undone && button("Undo", { kind: "quiet", onclick: disableWhile(() => undo(vault, { id })) }),
      withMenu(iconButton("more", "More about this write"), () => [
        { label: `Everything by ${actor}`, icon: "activity", href: vault.href("activity", { actor }) },
        canWrite() && run && { label: "Open its run", icon: "runs", href: vault.href("runs", { run }) },
        canWrite() && { label: `Undo all by ${actor} since this…`, icon: "undo", run: () => undoSince(vault, entry) },
      ])),
    changes);
}

/** The files that an entry changed: just `path`, or all of them if the note had another path then. */
async function changedFiles(vault, id, path) {
  const { files } = await vault.get("/diff", { id, path });
  return path && !files.length ? changedFiles(vault, id) : files;
}

const undoSince = (vault, { actor, time }) =>
  confirmUndo(vault, { actor, since: time }, {
    title: `Undo all by ${actor}?`,
    lead: `Every write that ${actor} made from this one on (${dayAndTime(time)}) is taken back. Others' edits are kept.`,
    action: "Undo them",
  });

function fileDiff({ path, diff }) {
  const lines = diff.replace(/\n$/, "").split("\n");
  return diffFigure(path, lines.slice(Math.max(0, lines.findIndex((line) => line.startsWith("@@")))));
}
