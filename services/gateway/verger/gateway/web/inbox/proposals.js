import { undoLast } from "../activity/undo.js";
import { canWrite, isOwner } from "../api/session.js";
import { paneBar } from "../notes/pane.js";
import { button, empty } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { nameOf } from "../ui/format.js";
import { onKeys } from "../ui/keys.js";
import { failure, region } from "../ui/region.js";
import { route } from "../ui/route.js";
import { comparison, loadComparison } from "./comparison.js";
import { editCard } from "./edit.js";
import { reviewedVersions } from "./review.js";
import { proposalSummary, routeTo } from "./row.js";
import { isEdit, matchesOf, triage, triageKeys } from "./triage.js";

const LEGEND = [["J K", "move"], ["X", "select"], ["F", "to a folder"], ["W", "reject, say why"], ["E", "edit or amend"], ["U", "undo"]];

const keyOfRoute = ({ note, edit }) => (edit ? `edit ${edit}` : note);
const keyOf = (proposal) => keyOfRoute(routeTo(proposal));

/** The queue of proposals, and the one under review. */
export function proposals(root, vault, signal) {
  const rows = h("div.rows");
  const heading = h("div", { "data-phone": true });
  const deciding = h("div.triage-slot");
  const compared = h("div.fill");
  const split = h("div.split.queue",
    h("section.master", { "aria-label": "Proposals" }, rows, canWrite() && legend()),
    h("section.detail", heading, deciding, compared));
  const ticked = new Set();
  const review = reviewedVersions();
  let waiting = [];
  let current;
  let decisions;
  let barFor;
  let refreshCompared;

  const find = (key) => waiting.find((proposal) => keyOf(proposal) === key);
  const select = (proposal) => vault.go("inbox", routeTo(proposal), { replace: true });
  const step = (by) => waiting[waiting.indexOf(current) + by] && select(waiting[waiting.indexOf(current) + by]);

  const refreshRows = region(rows, () => waiting, () => waiting.map((proposal) => row(vault, proposal, tick)));

  /** Each proposal gets a pane of its own, so that no decision is made over another's text. */
  function compare() {
    const pane = h("div.pane-body.sunken");
    const mergeInto = (into) => triage(vault, [current], refresh, review).mergeInto(into);
    fill(compared, pane);
    if (isEdit(current)) return region(pane, () => current, (edit) => editCard(vault, edit));
    return region(pane, () => loadComparison(vault, current), (loaded) => comparison(vault, loaded, review, mergeInto));
  }

  // One after another, so that an older list never replaces a newer.
  let loading = Promise.resolve();
  const refresh = () => (loading = loading.then(load));

  async function load() {
    let latest;
    try {
      const { proposals: notes, edits } = await vault.get("/inbox");
      latest = [...notes, ...edits];
    } catch (error) {
      if (!signal.aborted) fill(root, failure(error, refresh));
      return;
    }
    if (signal.aborted) return;
    const place = Math.max(0, waiting.indexOf(current));
    waiting = latest;
    const asked = keyOfRoute(route());
    const next = find(asked) ?? find(keyOf(current)) ?? waiting[Math.min(place, waiting.length - 1)];
    for (const key of ticked) if (!find(key)) ticked.delete(key);
    await refreshRows();
    if (!waiting.length) fill(root, allClear(vault));
    else if (!split.isConnected) fill(root, split);
    if (asked && asked !== keyOf(next)) select(next);
    show(next);
  }

  function show(proposal) {
    const before = current;
    current = proposal;
    showChoice();
    if (keyOf(proposal) !== keyOf(before)) {
      refreshCompared = proposal && compare();
      fill(heading, proposal && paneBar(vault.href("inbox"), proposal.path));
      rows.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    }
    if (JSON.stringify(proposal) !== JSON.stringify(before)) refreshCompared?.();
  }

  function showChoice() {
    for (const element of rows.children) {
      element.ariaCurrent = element.dataset.key === keyOf(current) ? "true" : null;
      for (const box of element.querySelectorAll("input")) box.checked = ticked.has(element.dataset.key);
    }
    split.classList.toggle("bulk", ticked.size > 0);
    const chosen = ticked.size ? waiting.filter((proposal) => ticked.has(keyOf(proposal))) : [current].filter(Boolean);
    if (barFor === JSON.stringify(chosen)) return;
    barFor = JSON.stringify(chosen);
    decisions = canWrite() && chosen.length ? triage(vault, chosen, refresh, review) : undefined;
    fill(deciding, decisions?.bar);
  }

  function tick(key) {
    if (!ticked.delete(key)) ticked.add(key);
    showChoice();
  }

  async function undo() {
    const undone = await undoLast(vault);
    await refresh();
    const back = waiting.find(({ path }) => undone?.paths.includes(path));
    if (back) select(back);
  }

  onKeys(signal, { j: () => step(1), k: () => step(-1) }, ["j", "k"]);
  if (canWrite()) {
    onKeys(signal, { ...triageKeys(() => decisions), u: undo, x: () => current && tick(keyOf(current)) });
  }
  vault.onChange(signal, async (events) => {
    await refresh();
    if (current && events.some((event) => mayAlter(event, current))) await refreshCompared();
  });
  fill(root);
  refresh();

  return (place) => {
    split.classList.toggle("opened", Boolean(keyOfRoute(place)));
    const asked = find(keyOfRoute(place));
    if (asked && asked !== current) show(asked);
  };
}

const mayAlter = ({ type, changes = [] }, proposal) =>
  type === "resync" ||
  changes.some(({ path, change }) => change === "modified" && [proposal, ...matchesOf(proposal)].some((shown) => shown.path === path));

const row = (vault, proposal, tick) =>
  h("div.row.ticked", { "data-key": keyOf(proposal) },
    canWrite() && h("label", h("input", { type: "checkbox", "aria-label": `Select ${nameOf(proposal.path)}`, onchange: () => tick(keyOf(proposal)) })),
    h("a", { href: vault.href("inbox", routeTo(proposal)) }, proposalSummary(vault, proposal)));

const legend = () => h("footer.legend", LEGEND.map(([keys, meaning]) => h("span", keys.split(" ").map((key) => h("kbd", key)), meaning)));

const allClear = (vault) =>
  empty("check", "All clear", "When an agent proposes a note or an edit, it waits here for your decision.",
    canWrite() && [
      button("Capture something", { icon: "capture", href: vault.href("capture") }),
      isOwner() && button("Connect an agent", { icon: "tokens", href: vault.href("tokens") }),
    ]);
