import { onEvents } from "../api/events.js";
import { api } from "../api/http.js";
import { findVault, ownVaults } from "../api/session.js";
import { button, choice, empty, field, group, input, page, select, table } from "../ui/controls.js";
import { copyable } from "../ui/copyable.js";
import { formDialog, infoDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { day } from "../ui/format.js";
import { region } from "../ui/region.js";
import { route } from "../ui/route.js";
import { connectAgent, hiddenFromAgents } from "./connect.js";

const LIFETIMES = [["", "Never"], [1, "In a day"], [7, "In a week"], [30, "In 30 days"], [365, "In a year"]];
const DAY_MS = 86_400_000;

const currentVault = () => (findVault(route().vault) ?? ownVaults()[0])?.id;

export function mount(root, { signal }) {
  const listing = h("div");
  const refresh = region(listing, () => api.get("/api/tokens"), (tokens) => (tokens.length
    ? table(["Name", "Role", "Vaults", "Expires", "Actions"], tokens.map(row))
    : empty("tokens", "No tokens yet", "Make one for each agent and each person. Its name signs all that they write.")));

  const row = ({ id, name, role, vault, vaults, expires, client, scope, grantedBy }) => ({
    cells: [
      [h("strong", name), client && h("small", `${client}, allowed by ${grantedBy} through OAuth`)],
      h("span.tag", scope === "read" ? "read-only agent" : role),
      vaults?.join(", ") ?? vault ?? "All vaults",
      expiry(expires),
      h("div.actions.compact", button("Revoke", { "data-key": id, onclick: () => revoke(id, name).then(refresh) })),
    ],
  });

  async function create() {
    const made = await askForToken();
    if (!made) return;
    showToken(made);
    await refresh();
  }

  refresh();
  onEvents(signal, ({ type }) => ["written", "resync"].includes(type), refresh);
  fill(root, page("Tokens", "A token lets one agent or one person in.",
    [
      button("New token", { icon: "plus", onclick: create }),
      currentVault() && button("Connect an agent", { kind: "primary", icon: "tokens", onclick: () => connectAgent(currentVault()) }),
    ],
    listing));
}

function expiry(time) {
  if (!time) return "Never";
  return new Date(time) < new Date() ? h("span.tag.error", "Expired") : day(time);
}

function askForToken() {
  const ids = ownVaults().map(({ id }) => id);
  const hidden = h("div.stack", currentVault() && hiddenFromAgents(currentVault()));
  const vault = select([["", "All vaults"], ...ids], { value: currentVault(), onchange: () => fill(hidden, vault.value && hiddenFromAgents(vault.value)) });
  const oneVault = field("Vault", vault);
  const boxes = ids.map((id) => choice(id, { value: id, checked: id === currentVault() }));
  const someVaults = group("Vaults", boxes);
  const ticked = () => boxes.map((box) => box.control).filter((box) => box.checked).map((box) => box.value);
  const role = (value, label, hint) => choice(label, { type: "radio", name: "role", value, checked: value === "agent" }, hint);
  return formDialog({
    title: "New token",
    body: [
      field("Name", input({ name: "name", required: true }), "It is shown as the author of what this token writes."),
      group("Role",
        role("agent", "Agent", "Searches, reads, proposes and appends, in one vault."),
        role("reader", "Reader", "Reads every note, hidden ones too, and changes nothing."),
        role("editor", "Editor", "Reads, writes and decides in the vaults that you choose."),
        role("owner", "Owner", "Does everything, as you do.")),
      oneVault,
      someVaults,
      field("Expires", select(LIFETIMES, { name: "days" })),
      hidden,
    ],
    action: "Create token",
    ready({ role: { value } }) {
      oneVault.hidden = !["agent", "reader"].includes(value);
      someVaults.hidden = value !== "editor";
      hidden.hidden = value !== "agent";
      return { agent: Boolean(vault.value), editor: ticked().length > 0 }[value] ?? true;
    },
    submit: ({ name, role: { value }, days }) => api.post("/api/tokens", {
      name: name.value.trim(),
      role: value,
      vault: (!oneVault.hidden && vault.value) || undefined,
      vaults: someVaults.hidden ? undefined : ticked(),
      expires: days.value ? new Date(Date.now() + days.value * DAY_MS).toISOString() : undefined,
    }),
  });
}

const showToken = ({ name, token, mcpUrl, claudeCode }) =>
  infoDialog(`Token for ${name}`,
    h("p.lead", "Copy it now: Verger keeps only its hash, and cannot show it again."),
    copyable("Token", token),
    mcpUrl && [copyable("Setup line for Claude Code", claudeCode), copyable("MCP address", mcpUrl)]);

const revoke = (id, name) =>
  formDialog({
    title: `Revoke ${name}?`,
    lead: "Whatever uses this token is refused from now on. What it wrote stays.",
    action: "Revoke",
    danger: true,
    submit: () => api.delete(`/api/tokens/${encodeURIComponent(id)}`),
  });
