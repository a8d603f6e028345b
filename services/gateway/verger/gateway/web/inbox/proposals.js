import { undoLast } from "../activity/undo.js";
import { isOwner } from "../api/session.js";
import { paneBar } from "../notes/pane.js";
import { button, dot, empty } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { onKeys } from "../ui/keys.js";
import { failure, region } from "../ui/region.js";
import { route } from "../ui/route.js";
import { comparison, loadComparison } from "./comparison.js";
import { matchesOf, triage, triageKeys } from "./triage.js";

const LEGEND = [["J K", "move"], ["X", "select"], ["F", "to a folder"], ["W", "reject, say why"], ["E", "edit"], ["U", "undo"]];

/** The queue of proposals, and the one under review. */
export function proposals(root, vault, signal) {
  const rows = h("div.rows");
  const heading = h("div", { "data-phone": true });
  const deciding = h("div.triage-slot");
  const compared = h("div.fill");
  const split = h("div.split.queue",
    h("section.master", { "aria-label": "Proposals" }, rows, isOwner() && legend()),
    h("section.detail", heading, deciding, compared));
  const ticked = new Set();
  let waiting = [];
  let current;
  let decisions;
  let barFor;
  let refreshCompared;

  const select = (proposal) => vault.go("inbox", { note: proposal?.path }, { replace: true });
  const step = (by) => waiting[waiting.indexOf(current) + by] && select(waiting[waiting.indexOf(current) + by]);

  const refreshRows = region(rows, () => waiting, () => waiting.map((proposal) => row(vault, proposal, tick)));

  /** Each proposal gets a pane of its own, so that no decision is made over another's text. */
  function compare() {
    const pane = h("div.pane-body.sunken");
    const mergeInto = (into) => triage(vault, [current], refresh).mergeInto(into);
    fill(compared, pane);
    return region(pane, () => loadComparison(vault, current), (loaded) => comparison(vault, loaded, mergeInto));
  }

  // One after another, so that an older list never replaces a newer.
  let loading = Promise.resolve();
  const refresh = () => (loading = loading.then(load));

  async function load() {
    let latest;
    try {
      latest = (await vault.get("/inbox")).proposals;
    } catch (error) {
      if (!signal.aborted) fill(root, failure(error, refresh));
      return;
    }
    if (signal.aborted) return;
    const place = Math.max(0, waiting.indexOf(current));
    waiting = latest;
    const has = (path) => waiting.find((proposal) => proposal.path === path);
    const next = has(route().note) ?? has(current?.path) ?? waiting[Math.min(place, waiting.length - 1)];
    for (const path of ticked) if (!has(path)) ticked.delete(path);
    await refreshRows();
    if (!waiting.length) fill(root, allClear(vault));
    else if (!split.isConnected) fill(root, split);
    if (route().note && route().note !== next?.path) select(next);
    show(next);
  }

  function show(proposal) {
    const before = current;
    current = proposal;
    showChoice();
    if (proposal?.path !== before?.path) {
      refreshCompared = proposal && compare();
      fill(heading, proposal && paneBar(vault.href("inbox"), proposal.path));
      rows.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    }
    if (JSON.stringify(proposal) !== JSON.stringify(before)) refreshCompared?.();
  }

  function showChoice() {
    for (const element of rows.children) {
      element.ariaCurrent = element.dataset.path === current?.path ? "true" : null;
      for (const box of element.querySelectorAll("input")) box.checked = ticked.has(element.dataset.path);
    }
    split.classList.toggle("bulk", ticked.size > 0);
    const chosen = ticked.size ? waiting.filter(({ path }) => ticked.has(path)) : [current].filter(Boolean);
    if (barFor === JSON.stringify(chosen)) return;
    barFor = JSON.stringify(chosen);
    decisions = isOwner() && chosen.length ? triage(vault, chosen, refresh) : undefined;
    fill(deciding, decisions?.bar);
  }

  function tick(path) {
    if (!ticked.delete(path)) ticked.add(path);
    showChoice();
  }

  async function undo() {
    const undone = await undoLast(vault);
    await refresh();
    const back = waiting.find(({ path }) => undone?.paths.includes(path));
    if (back) select(back);
  }

  onKeys(signal, { j: () => step(1), k: () => step(-1) }, ["j", "k"]);
  if (isOwner()) {
    onKeys(signal, { ...triageKeys(() => decisions), u: undo, x: () => current && tick(current.path) });
  }
  vault.onChange(signal, async (events) => {
    await refresh();
    if (current && events.some((event) => mayAlter(event, current))) await refreshCompared();
  });
  fill(root);
  refresh();

  return ({ note }) => {
    split.classList.toggle("opened", Boolean(note));
    const asked = waiting.find(({ path }) => path === note);
    if (asked && asked !== current) show(asked);
  };
}

const mayAlter = ({ type, changes = [] }, proposal) =>
  type === "resync" ||
  changes.some(({ path, change }) => change === "modified" && [proposal, ...matchesOf(proposal)].some((shown) => shown.path === path));

function row(vault, { path, name, type, source, duplicates, similar }, tick) {
  const flag = duplicates.length ? h("span.tag.error", "Duplicate") : similar.length && h("span.tag.warning", count(similar.length, "look-alike"));
  return h("div.row.ticked", { "data-path": path },
    isOwner() && h("label", h("input", { type: "checkbox", "aria-label": `Select ${name}`, onchange: () => tick(path) })),
    h("a", { href: vault.href("inbox", { note: path }) },
      h("div.row-title", h("span", name), flag),
      h("p", dot(vault.colorOf(type)), [type, source].filter(Boolean).join(" · "))));
}

const legend = () => h("footer.legend", LEGEND.map(([keys, meaning]) => h("span", keys.split(" ").map((key) => h("kbd", key)), meaning)));

const allClear = (vault) =>
  empty("check", "All clear", "When an agent proposes a note, it waits here for your decision.",
    isOwner() && [
      button("Capture something", { icon: "capture", href: vault.href("capture") }),
      button("Connect an agent", { icon: "tokens", href: vault.href("tokens") }),
    ]);
