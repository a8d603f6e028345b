import { onEvents } from "../api/events.js";
import { api, errorMessage } from "../api/http.js";
import { findVault } from "../api/session.js";
import { banner, button, choice, page, select, withCodeSpans } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { COMMAND, isCommand } from "../ui/keys.js";
import { region } from "../ui/region.js";
import { toast } from "../ui/toast.js";
import { captureBox, isOutage, newKey, sendCapture } from "./outbox.js";
import { report } from "./report.js";
import { runRow } from "./runs.js";

export function mount(root, { vault, signal }) {
  const box = captureBox(vault.id, signal);
  const { text } = box;
  text.addEventListener("keydown", (event) => isCommand(event, "enter") && form.requestSubmit());
  const agents = h("div");
  const model = h("div");
  const send = button("Capture", { kind: "primary", type: "submit", key: `${COMMAND}↵` });
  const outcome = h("div", { "aria-live": "polite" });
  const recent = h("section");
  const form = h("form.card.capture", { onsubmit }, text, h("footer.card-bar", choice("Preview only", { name: "dryRun" }), agents, send));
  const runLink = (run) => button("See the run", { href: vault.href("runs", { run }) });

  async function onsubmit(event) {
    event.preventDefault();
    if (send.disabled) return;
    const dryRun = form.elements.dryRun.checked;
    const key = newKey();
    const request = { text: text.value, dryRun, agent: form.elements.agent?.value || undefined };
    send.disabled = text.readOnly = true;
    fill(outcome, h("p.working", h("progress"), "Filing your text…"));
    try {
      const captured = await sendCapture(vault.id, key, request);
      if (!dryRun) box.clear();
      if (signal.aborted) toast("The capture has finished", { action: runLink(captured.run) });
      fill(outcome, h("section.card", { "aria-label": "Report" },
        h("header.card-bar", h("h2", dryRun ? "What a capture would do" : "Captured"), runLink(captured.run)),
        h("div.card-body.stack", report(vault, { ...captured, dryRun }))));
    } catch (error) {
      if (isOutage(error) && !dryRun && box.keep(key, request)) {
        fill(outcome);
        toast("The server cannot be reached. Your text is kept, and will be sent once it can.");
        return;
      }
      const run = error.details?.run;
      // The run holds the text now, and retrying it there cannot double what was written.
      if (run && !dryRun) box.clear();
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
    ({ name, problem }) => problem && banner("warning",
      name ? withCodeSpans(problem) : "No model is set, so your text goes to the inbox as it is, for you to file."),
    () => null);
  refreshModel();
  refreshRecent();
  onEvents(signal, ({ type }) => type === "resync", refreshModel);
  vault.onChange(signal, refreshRecent);
  fill(root, page("Capture", "The model adds to the notes that exist, and proposes the rest to your inbox.", null, model, form, outcome, box.list, recent));
  text.focus();
}
