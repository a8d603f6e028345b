import { commitButton, reportDecision } from "../activity/undo.js";
import { isOwner } from "../api/session.js";
import { button, empty, disableWhile, page, withCodeSpans } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, isNote } from "../ui/format.js";
import { region } from "../ui/region.js";

const SEVERITY = { error: ["span.tag.error", "Fix"], warning: ["span.tag.warning", "Check"], info: ["span.tag", "Note"] };
// An examination reads the whole vault, so a stream of changes must not start one after another.
const PAUSE_MS = 3000;

export function mount(root, { vault, signal }) {
  const results = h("div.stack", h("p.working", h("progress"), "Examining the vault…"));
  const unfolded = new Set();
  const refresh = region(results, () => vault.get("/doctor"), ({ noteCount, findings }) => (findings.length
    ? [h("p.hint", `${count(findings.length, "finding")} in ${count(noteCount, "note")}`), findings.map((finding) => card(vault, finding, unfolded))]
    : empty("check", "In good health", `Nothing is wrong with ${count(noteCount, "note")}.`)));
  refresh();
  vault.onChange(signal, () => refresh().then(() => new Promise((resolve) => setTimeout(resolve, PAUSE_MS))));
  fill(root, page("Doctor", "What is wrong with this vault, and what to do about it.", button("Examine again", { onclick: disableWhile(refresh) }), results));
}

function card(vault, { kind, severity, title, remedy, count: total, cases }, unfolded) {
  const opens = (path) => isNote(path) && !["skipped", "uncommitted"].includes(kind);
  const place = (path) => (opens(path) ? h("a", { href: vault.href("notes", { note: path }) }, path) : h("span", path));
  const unlisted = cases.reduce((rest, each) => rest - (each.count ?? 1), total);
  return h("details.card.fold.finding", { open: unfolded.has(kind), ontoggle: ({ target }) => unfolded[target.open ? "add" : "delete"](kind) },
    h("summary", h(...SEVERITY[severity]), h("div", h("h2", title), h("p", withCodeSpans(remedy))), h("strong", total.toLocaleString("en"))),
    kind === "uncommitted" && h("div.card-bar", commitButton(vault)),
    kind === "schema_fit" && isOwner() && h("div.card-bar", button("Apply these changes", { onclick: disableWhile(() => fitSchema(vault)) })),
    kind === "hidden" && isOwner() && h("div.card-bar", button("Change what agents see", { href: vault.href("settings") })),
    h("ul",
      cases.map(({ paths, detail }) => h("li", detail && h("p", detail), paths.map(place))),
      unlisted > 0 && h("li.hint", `and ${unlisted.toLocaleString("en")} more`)));
}

const fitSchema = async (vault) => reportDecision(vault, "The schema now fits this vault", await vault.post("/schema/fit"));
