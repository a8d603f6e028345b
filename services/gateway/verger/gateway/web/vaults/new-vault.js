import { holdEventsUntil } from "../api/events.js";
import { api, errorMessage } from "../api/http.js";
import { findVault, ownVaults, session } from "../api/session.js";
import { vaultUrl } from "../api/vault.js";
import { warnOnce } from "../shell/notices.js";
import { button, choice, field, group, input, select } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { count, folderOf } from "../ui/format.js";
import { go, route } from "../ui/route.js";
import { toast } from "../ui/toast.js";

const MINIMAL = { types: { note: { folder: "notes" } } };

export const newVaultButton = (kind) => button("+ New vault…", { kind, onclick: () => newVault("notes") });

/** Make a vault id from a name. A name with no Latin letter or digit gets the first free `vault-N`. */
function idFor(name) {
  const plain = name.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase();
  const id = plain.replace(/[^a-z0-9._-]+/g, "-").replace(/^[._-]+|[._-]+$/g, "");
  if (id || !name.trim()) return id;
  let number = 1;
  while (findVault(`vault-${number}`)) number++;
  return `vault-${number}`;
}

/** Ask for a vault, create or adopt it, and open it on `tab`. */
export async function newVault(tab) {
  const existing = findVault(route().vault) ?? ownVaults()[0];
  const parent = existing ? folderOf(existing.path) : (await api.get("/api/places")).vaults;
  let following = true;
  const folder = input({ required: true, value: `${parent}/`, oninput() { following = false; } });
  const name = input({ required: true, oninput() { if (following) folder.value = `${parent}/${idFor(name.value)}`; } });
  const model = select(ownVaults().map(({ id, displayName }) => [id, displayName]), { "aria-label": "Vault to copy", value: existing?.id });
  const schemaChoice = (value, label, hint, more) => choice(label, { type: "radio", name: "schema", value, ...more }, hint);

  async function schemaFor(chosen) {
    if (chosen !== "copy") return chosen === "minimal" ? MINIMAL : undefined;
    const { name: _, ...schema } = await api.get(`${vaultUrl(model.value)}/schema`);
    return schema;
  }

  async function submit({ schema, git }) {
    const request = { name: idFor(name.value), path: folder.value.trim(), schema: await schemaFor(schema.value), git: git.checked };
    const reply = await holdEventsUntil(api.post("/api/vaults", request));
    const displayName = name.value.trim();
    if (displayName !== reply.name) await api.post("/api/vaults/update", { id: reply.name, displayName }).catch((error) => warnOnce(errorMessage(error)));
    session.vaults = await api.get("/api/vaults");
    return reply;
  }

  const mounted = await formDialog({
    title: "New vault",
    body: [
      field("Name", name),
      field("Folder", folder, "A folder on the server. Notes that are already there are left as they are."),
      group("Schema",
        schemaChoice("standard", "Standard", "People, orgs, projects, systems, decisions, meetings, lessons, glossary.", { checked: true }),
        schemaChoice("copy", "Copy another vault", "The same types and rules as one that you have.", { disabled: !existing }),
        h("div.when-chosen", model),
        schemaChoice("minimal", "Minimal", "One type and an inbox, nothing else.")),
      choice("Start a git repository", { name: "git", checked: true }, "Each of your decisions becomes a commit."),
    ],
    action: "Create vault",
    submit,
  });
  if (!mounted) return;
  warnOnce(mounted.git.warning);
  warnOnce(mounted.warning);
  toast(mounted.created ? `Created ${mounted.name}` : `Adopted ${mounted.name}, with ${count(mounted.noteCount, "note")}`);
  go({ tab, vault: mounted.name });
}
