import { reportDecision } from "../activity/undo.js";
import { api, errorMessage } from "../api/http.js";
import { banner, button, choice, field, input, select } from "../ui/controls.js";
import { debounce, fill, h } from "../ui/dom.js";
import { region } from "../ui/region.js";
import { duplicateOption } from "./duplicate.js";

/** Give a note a new type or name. The server previews the outcome before Apply is offered. */
export function refileBar(vault, note, open, close) {
  const known = Object.keys(vault.schema.types);
  const current = note.type ?? "";
  const type = select(known.includes(current) ? known : [[current, current || "No type"], ...known], { value: current });
  const name = input({ value: note.name });
  const rewrite = choice("Also rewrite the links that point here", {}, "Obsidian does not follow an alias by itself.");
  const duplicate = duplicateOption(vault);
  const preview = h("div.refile-preview.stack", { "aria-live": "polite" });
  const apply = button("Apply", { kind: "primary", type: "submit", disabled: true });
  const refusal = (error) => banner("error", [errorMessage(error), duplicate.refused(error)]);

  function request() {
    const typed = name.value.trim();
    const change = { type: type.value === current ? undefined : type.value, name: typed === note.name ? undefined : typed };
    if (!typed || !(change.type || change.name)) return null;
    return { path: note.path, ...change, rewriteLinks: rewrite.control.checked, force: duplicate.forced() };
  }

  let edits = 0;
  const refresh = region(preview,
    async () => ({ edits, plan: request() && (await api.post(`${vault.url}/refile`, { ...request(), dryRun: true })) }),
    ({ plan }) => {
      apply.disabled = !plan;
      return plan ? outcome(plan) : h("p.hint", "Change the type or the name to see what will happen.");
    },
    refusal);
  const refreshSoon = debounce(() => form.isConnected && refresh(), 200);

  function oninput() {
    edits++;
    apply.disabled = true;
    refreshSoon();
  }

  async function onsubmit(event) {
    event.preventDefault();
    apply.disabled = true;
    try {
      const refiled = await vault.post("/refile", request());
      reportDecision(vault, `Refiled as ${refiled.path}`, refiled);
      close();
      open(refiled.path);
    } catch (error) {
      fill(preview, refusal(error));
    }
  }

  const form = h("form.refile", { "aria-label": "Refile", oninput, onsubmit, onkeydown: ({ key }) => key === "Escape" && close() },
    h("div.fields", field("Type", type), field("Name", name)),
    preview,
    duplicate.option,
    h("footer", rewrite, h("div.actions", button("Cancel", { onclick: close }), apply)));
  refresh();
  return form;
}

const outcome = ({ path, aliasAdded, statusDropped, warnings = [] }) => [
  h("dl.properties",
    h("dt", "Target path"), h("dd", h("code", path)),
    aliasAdded && [h("dt", "Adds the alias"), h("dd", aliasAdded)],
    statusDropped && [h("dt", "Drops the status"), h("dd", statusDropped)]),
  warnings.map((warning) => banner("warning", warning)),
];
