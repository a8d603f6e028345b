import { api } from "../api/http.js";
import { ownVaults } from "../api/session.js";
import { vaultUrl } from "../api/vault.js";
import { button, choice, empty, field, group, input, page, select, table } from "../ui/controls.js";
import { formDialog, infoDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { region } from "../ui/region.js";
import { route } from "../ui/route.js";

export function mount(root) {
  const listing = h("div");
  const refresh = region(listing, () => api.get("/api/tokens"), (tokens) => (tokens.length
    ? table(["Name", "Role", "Vault", "Actions"], tokens.map(row))
    : empty("tokens", "No tokens yet", "Make one for each agent. Its name signs every line that the agent writes.")));

  const row = ({ id, name, role, vault }) => ({
    cells: [
      h("strong", name),
      h("span.tag", role),
      vault ?? "All vaults",
      h("div.actions.compact", button("Revoke", { onclick: () => revoke(id, name).then(refresh) })),
    ],
  });

  async function create() {
    const made = await askForToken();
    if (!made) return;
    showToken(made);
    await refresh();
  }

  refresh();
  fill(root, page("Tokens", "A token lets one agent, reader or owner in.",
    [button("Sign in on another device", { onclick: showLink }), button("New token", { kind: "primary", icon: "plus", onclick: create })],
    listing));
}

function askForToken() {
  const ids = ownVaults().map(({ id }) => id);
  const vault = select([["", "All vaults"], ...ids], { name: "vault", value: ids.includes(route().vault) ? route().vault : ids[0] });
  const vaultField = field("Vault", vault);
  const role = (value, label, hint) => choice(label, { type: "radio", name: "role", value, checked: value === "agent" }, hint);
  return formDialog({
    title: "New token",
    body: [
      field("Name", input({ name: "name", required: true }), "It is shown as the author of what this token writes."),
      group("Role",
        role("agent", "Agent", "Searches, reads, proposes and appends, in one vault."),
        role("reader", "Reader", "Reads notes and follows events."),
        role("owner", "Owner", "Does everything, as you do.")),
      vaultField,
    ],
    action: "Create token",
    ready({ role: { value } }) {
      vaultField.hidden = value === "owner";
      return value !== "agent" || Boolean(vault.value);
    },
    submit: ({ name, role: { value } }) =>
      api.post("/api/tokens", { name: name.value.trim(), role: value, vault: (!vaultField.hidden && vault.value) || undefined }),
  });
}

function showToken({ name, role, vault, token }) {
  const url = `${location.origin}${vaultUrl(vault)}/mcp`;
  const header = `Bearer ${token}`;
  infoDialog(`Token for ${name}`,
    h("p.lead", "Copy it now: Verger keeps only its hash, and cannot show it again."),
    copyable("Token", token),
    role === "agent" && [
      copyable("Setup line for Claude Code", `claude mcp add --transport http verger ${url} --header "Authorization: ${header}"`),
      copyable("For other MCP clients", JSON.stringify({ mcpServers: { verger: { type: "http", url, headers: { Authorization: header } } } }, null, 2)),
    ]);
}

async function showLink() {
  const { code } = await api.post("/api/session/link");
  infoDialog("Sign in on another device",
    h("p.lead", "This link signs one browser in as the owner. It works once, and soon expires."),
    copyable("Link", `${location.origin}/#code=${code}`));
}

function copyable(label, text) {
  const shown = h("pre", { "aria-label": label, tabindex: 0 }, text);
  const copy = button("Copy", { kind: "quiet", icon: "copy", "aria-label": `Copy: ${label}`, onclick() {
    // `navigator.clipboard` is missing on plain HTTP, which is how a LAN reaches the server.
    getSelection().selectAllChildren(shown);
    if (document.execCommand("copy")) copy.lastChild.textContent = "Copied";
  } });
  return h("figure.copyable", h("figcaption", label, copy), shown);
}

const revoke = (id, name) =>
  formDialog({
    title: `Revoke ${name}?`,
    lead: "Whatever uses this token is refused from now on. What it wrote stays.",
    action: "Revoke",
    danger: true,
    submit: () => api.delete(`/api/tokens/${encodeURIComponent(id)}`),
  });
