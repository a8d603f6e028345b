import { onEvents } from "../api/events.js";
import { api, errorMessage } from "../api/http.js";
import { findVault } from "../api/session.js";
import { draft } from "../editor/drafts.js";
import { banner, button, choice, page, select, withCodeSpans } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { COMMAND, isCommand } from "../ui/keys.js";
import { region } from "../ui/region.js";
import { toast } from "../ui/toast.js";
import { report } from "./report.js";
import { runRow } from "./runs.js";

export function mount(root, { vault, signal }) {
  const unsent = draft(vault.id);
  const text = h("textarea", {
    "aria-label": "Text to capture",
    placeholder: "Who did you meet? What was decided? Write it as it comes.",
    required: true,
    value: unsent.read() ?? "",
    oninput: () => (text.value ? unsent.write(text.value) : unsent.clear()),
    onkeydown: (event) => isCommand(event, "enter") && form.requestSubmit(),
  });
  const agents = h("div");
  const model = h("div");
  const send = button("Capture", { kind: "primary", type: "submit", key: `${COMMAND}↵` });
  const outcome = h("div", { "aria-live": "polite" });
  const recent = h("section");
  const form = h("form.card.capture", { onsubmit }, text, h("footer.card-bar", choice("Dry run", { name: "dryRun" }), agents, send));
  const runLink = (run) => button("See the run", { href: vault.href("runs", { run }) });

  function forget() {
    // The user may have left, come back and begun another text.
    if (unsent.read() === text.value) unsent.clear();
    text.value = "";
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (send.disabled) return;
    const dryRun = form.elements.dryRun.checked;
    send.disabled = text.readOnly = true;
    fill(outcome, h("p.working", h("progress"), "The model is reading the vault and filing your text…"));
    try {
      const captured = await api.post(`${vault.url}/capture`, { text: text.value, dryRun, agent: form.elements.agent?.value || undefined });
      if (!dryRun) forget();
      if (signal.aborted) toast("The capture has finished", { action: runLink(captured.run) });
      fill(outcome, h("section.card", { "aria-label": "Report" },
        h("header.card-bar", h("h2", dryRun ? "What a capture would do" : "Captured"), runLink(captured.run)),
        h("div.card-body.stack", report(vault, { ...captured, dryRun }))));
    } catch (error) {
      const run = error.details?.run;
      // The run holds the text now, and retrying it there cannot double what was written.
      if (run && !dryRun) forget();
      if (signal.aborted) toast(errorMessage(error), { tone: "error", action: run && runLink(run) });
      fill(outcome, banner("error", withCodeSpans(errorMessage(error)), run && runLink(run)));
    } finally {
      send.disabled = text.readOnly = false;
    }
  }

  const refreshRecent = region(recent, () => api.get("/api/runs", { vault: vault.id, limit: 4 }),
    (runs) => runs.length && [h("h2.section-title", "Recent captures"), h("div.card.rows", runs.map((run) => runRow(vault, run)))]);
  region(agents,
    async () => (await api.get("/api/agents")).filter((agent) => !agent.problem && findVault(agent.vault)?.id === vault.id).map(({ name }) => name),
    (names) => names.length && select([["", "Default agent"], ...names], { name: "agent", "aria-label": "Agent" }),
    () => null)();
  const refreshModel = region(model, () => api.get("/api/model"),
    ({ problem }) => problem && banner("warning", withCodeSpans(`${problem} Until then, a text is only kept, to be retried from Runs.`)),
    () => null);
  refreshModel();
  refreshRecent();
  onEvents(signal, ({ type }) => type === "resync", refreshModel);
  unsent.follow(signal, (elsewhere) => {
    if (!text.readOnly) text.value = elsewhere ?? "";
  });
  vault.onChange(signal, refreshRecent);
  fill(root, page("Capture", "The model adds to the notes that exist, and proposes the rest to your inbox.", null, model, form, outcome, recent));
  text.focus();
}
