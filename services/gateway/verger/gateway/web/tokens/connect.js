import { dispatch } from "../api/events.js";
import { api } from "../api/http.js";
import { ownVaults } from "../api/session.js";
import { Vault } from "../api/vault.js";
import { field, select, withCodeSpans } from "../ui/controls.js";
import { copyable } from "../ui/copyable.js";
import { formDialog, infoDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { privacyPanel } from "../vaults/privacy.js";

/** What an agent in a vault will not see, to be checked before it gets a token. */
export const hiddenFromAgents = (id) => [h("h3.section-title", "Hidden from agents"), privacyPanel(new Vault(id)).element];

/** Ask which client is to use which vault, make its token, and show how to set it up. */
export async function connectAgent(id) {
  const clients = await api.get("/api/connect");
  const client = select(clients.map((each) => [each.id, each.name]));
  const hidden = h("div.stack", hiddenFromAgents(id));
  const vault = select(ownVaults().map((each) => [each.id, each.displayName]), { value: id, onchange: () => fill(hidden, hiddenFromAgents(vault.value)) });
  const setup = await formDialog({
    title: "Connect an agent",
    body: [field("Client", client), ownVaults().length > 1 && field("Vault", vault), hidden],
    action: "Show the setup",
    submit: () => api.post("/api/connect", { client: client.value, vault: vault.value }),
  });
  if (!setup) return;
  dispatch({ type: "written", vault: vault.value });
  infoDialog(`Connect ${client.selectedOptions[0].text}`,
    setup.token && h("p.lead", `This holds the token of the new agent “${setup.name}”. Copy it now, as it cannot be shown again.`),
    setup.steps.map(({ text, code }, at) => [h("p", withCodeSpans(text)), code && copyable(setup.steps.length > 1 ? `Step ${at + 1}` : "Setup", code)]));
}
