import { confirmUndo } from "../activity/undo.js";
import { api } from "../api/http.js";
import { isOwner } from "../api/session.js";
import { paneBar } from "../notes/pane.js";
import { prose } from "../notes/prose.js";
import { banner, button, empty, field, input, disableWhile } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { count, dayAndTime } from "../ui/format.js";
import { region } from "../ui/region.js";
import { toast } from "../ui/toast.js";
import { report } from "./report.js";

const STATUS = { done: ["good", "Done"], failed: ["error", "Failed"], running: ["warning", "Running"] };

const runUrl = (id) => `/api/runs/${encodeURIComponent(id)}`;

function statusTag({ status, dryRun }) {
  const [tone, label] = STATUS[status];
  return dryRun && status === "done" ? h("span.tag", "Dry run") : h(`span.tag.${tone}`, label);
}

export const runRow = (vault, run, current) =>
  h("a.row", { href: vault.href("runs", { run: run.id }), "aria-current": run.id === current || null },
    h("div.row-title", h("span", run.text.slice(0, 200)), statusTag(run)),
    h("p", `${dayAndTime(run.time)} · ${count(run.written.length, "note")}`));

export function mount(root, { vault, signal }) {
  const rows = h("div.rows");
  const detail = h("section.detail");
  const split = h("div.split",
    h("section.master", { "aria-label": "Runs" },
      h("header.toolbar", h("h1", "Runs"), isOwner() && button("Clean up…", { kind: "quiet", onclick: clean })), rows),
    detail);
  let current = null;

  const refreshRows = region(rows,
    async () => ({ current, runs: await api.get("/api/runs", { vault: vault.id }) }),
    ({ runs }) => (runs.length
      ? runs.map((run) => runRow(vault, run, current))
      : empty("runs", "No runs yet", "Each capture leaves one.", button("Capture something", { href: vault.href("capture") }))));
  const refreshDetail = region(detail,
    () => (current ? api.get(runUrl(current)) : null),
    (run) => (run ? runPane(vault, run, refresh) : empty("runs", "Pick a run", "A run tells what the model read, decided and wrote, and why.")));
  const refresh = () => Promise.all([refreshRows(), refreshDetail()]);

  async function clean() {
    const cleaned = await formDialog({
      title: "Clean up runs",
      lead: "Finished runs of every vault are removed. Notes are not touched, and a run whose text is still unprocessed stays.",
      body: field("Older than, in days", input({ type: "number", name: "days", min: 0, value: 30, required: true })),
      action: "Remove runs",
      danger: true,
      submit: ({ days }) => api.post("/api/runs/clean", { olderThanDays: days.valueAsNumber }),
    });
    if (!cleaned) return;
    toast(`Removed ${count(cleaned.removed.length, "run")}`, { detail: cleaned.warnings.join(" ") });
    vault.go("runs");
    refresh();
  }

  vault.onChange(signal, refresh);
  fill(root, split);
  return ({ run }) => {
    if (run === current) return;
    current = run;
    split.classList.toggle("opened", Boolean(run));
    refresh();
  };
}

function runPane(vault, run, refresh) {
  const retry = () => api.post(`${runUrl(run.id)}/retry`).finally(refresh);
  const takeBack = () => confirmUndo(vault, { run: run.id }, {
    title: "Undo this run?",
    lead: `All that it wrote to ${count(run.written.length, "note")} is taken back. Later edits are kept.`,
    action: "Undo the run",
  });
  const discard = () => formDialog({
    title: "Discard this run?",
    lead: "Its text and its files are removed for good. Notes that it wrote stay.",
    action: "Discard",
    danger: true,
    async submit() {
      await api.post("/api/runs/clean", { discard: [run.id] });
      vault.go("runs", {}, { replace: true });
    },
  });
  const unprocessed = run.status === "failed" || (run.status === "done" && !run.dryRun && !run.written.length);
  return [
    paneBar(vault.href("runs"), dayAndTime(run.time),
      isOwner() && run.status !== "running" && button("Discard…", { kind: "quiet", icon: "trash", onclick: discard }),
      unprocessed && button("Retry", { kind: "primary", onclick: disableWhile(retry) }),
      !run.dryRun && run.written.length && button("Undo…", { kind: "quiet", icon: "undo", onclick: takeBack })),
    h("div.pane-body", h("div.column.stack",
      h("div.row-title", statusTag(run), h("span.path", { title: run.id }, run.id)),
      h("blockquote.verbatim.captured", run.text),
      run.error && banner("error", run.error),
      h("h2.section-title", "Report"),
      report(vault, run),
      h("h2.section-title", "Run files"),
      h("div.card", run.files.map((path) => runFile(vault, run, path))))),
  ];
}

function runFile(vault, run, path) {
  const content = h("div.card-body");
  const show = region(content, () => api.get(`${runUrl(run.id)}/file`, { path }), ({ html }) => prose(html, vault));
  return h("details.fold", { ontoggle: ({ target }) => target.open && show() }, h("summary", h("code", path)), content);
}
