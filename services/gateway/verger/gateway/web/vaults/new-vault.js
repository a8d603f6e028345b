import { holdEventsUntil } from "../api/events.js";
import { api, errorMessage } from "../api/http.js";
import { findVault, ownVaults, session } from "../api/session.js";
import { vaultUrl } from "../api/vault.js";
import { warnOnce } from "../shell/notices.js";
import { banner, button, choice, field, group, input, select } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { count, folderOf } from "../ui/format.js";
import { go, route } from "../ui/route.js";
import { toast } from "../ui/toast.js";
import { canBeAllowed, pathList } from "./privacy.js";

export const newVaultButton = (kind) => button("+ New vault…", { kind, onclick: () => newVault("home") });

/** Make a vault id from a name. A name with no Latin letter or digit gets the first free `vault-N`. */
function idFor(name) {
  const plain = name.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase();
  const id = plain.replace(/[^a-z0-9._-]+/g, "-").replace(/^[._-]+|[._-]+$/g, "");
  if (id || !name.trim()) return id;
  let number = 1;
  while (findVault(`vault-${number}`)) number++;
  return `vault-${number}`;
}

/** Ask for a vault, create or mount it, and open it on `tab`. A folder that holds notes is previewed first. */
export async function newVault(tab, { existing: hasNotes = false } = {}) {
  const sibling = findVault(route().vault) ?? ownVaults()[0];
  const places = await api.get("/api/places");
  const parent = sibling ? folderOf(sibling.path) : places.vaults;
  const folder = input({ required: true, value: `${parent}/`, oninput: nameAfterFolder });
  const name = input({ required: true, oninput: folderAfterName });
  const model = select(ownVaults().map(({ id, displayName }) => [id, displayName]), { "aria-label": "Vault to copy", value: sibling?.id });
  const schemaChoice = (value, label, hint, more) => choice(label, { type: "radio", name: "schema", value, ...more }, hint);
  const plan = h("div.stack");
  const typed = new Set();
  let previewed;

  function nameAfterFolder() {
    typed.add(folder);
    if (!typed.has(name)) name.value = folder.value.split("/").findLast(Boolean) ?? "";
  }

  function folderAfterName() {
    typed.add(name);
    if (!typed.has(folder)) folder.value = `${parent}/${idFor(name.value)}`;
  }

  async function schemaFor(chosen) {
    if (chosen !== "copy") return chosen || undefined;
    const { name: _, ...schema } = await api.get(`${vaultUrl(model.value)}/schema`);
    return schema;
  }

  function showPlan(request, content) {
    previewed = JSON.stringify(request);
    fill(plan, content);
    fields.hidden = Boolean(request);
    fill(plan.closest("form").querySelector("[type=submit] span"), request ? "Use this folder" : action);
  }

  async function submit({ schema, git }) {
    const request = { name: idFor(name.value), path: folder.value.trim(), schema: await schemaFor(schema.value), git: git.checked };
    if (previewed !== JSON.stringify(request)) {
      const dryRun = await api.post("/api/vaults", { ...request, dryRun: true });
      if (dryRun.noteCount || dryRun.skipped.length || hasNotes) {
        showPlan(request, preview(dryRun, button("Change", { kind: "quiet", onclick: () => showPlan() })));
        return false;
      }
    }
    const reply = await holdEventsUntil(api.post("/api/vaults", request));
    const allow = [...plan.querySelectorAll("input:checked")].map((box) => box.value);
    const displayName = name.value.trim();
    // The vault exists by now, so a later failure must not leave the form open.
    const warn = (error) => warnOnce(errorMessage(error));
    if (displayName !== reply.name) await api.post("/api/vaults/update", { id: reply.name, displayName }).catch(warn);
    if (allow.length) await api.post(`${vaultUrl(reply.name)}/privacy`, { allow }).catch(warn);
    session.vaults = await api.get("/api/vaults");
    return reply;
  }

  const action = hasNotes ? "Continue" : "Create vault";
  const where = [field("Name", name), field("Folder", folder, `A folder on the server, under ${places.roots.join(" or ")}. Notes that are there stay as they are.`)];
  const fields = h("div.stack",
    hasNotes ? where.toReversed() : where,
    group("Types of note",
      schemaChoice("", "Automatic", "Fitted to the notes in the folder. An empty folder gets the standard types.", { checked: true }),
      schemaChoice("standard", "Standard", "People, orgs, projects, systems, decisions, meetings, lessons, glossary."),
      schemaChoice("memo", "Memo", "For a coding agent: traps, decisions, specs and plans."),
      schemaChoice("minimal", "Minimal", "One type and an inbox, nothing else."),
      sibling && [schemaChoice("copy", "Copy another vault", "The same types and rules as one that you have."), h("div.when-chosen", model)]),
    choice("Start a git repository", { name: "git", checked: true }, "Each of your decisions becomes a commit."));
  const mounted = await formDialog({ title: hasNotes ? "Use my notes" : "New vault", body: [fields, plan], action, submit });
  if (!mounted) return;
  warnOnce(mounted.git.warning);
  warnOnce(mounted.warning);
  toast(mounted.noteCount ? `Added ${mounted.name}, with ${count(mounted.noteCount, "note")}` : `Created ${mounted.name}`);
  go({ tab, vault: mounted.name });
}

/** What mounting a folder would do: its types, what agents would not see, and what would not be read. */
function preview({ path, noteCount, schema, hiddenGroups, skipped, warning }, back) {
  const types = Object.entries(schema.types ?? {});
  const allow = (entry) => canBeAllowed(entry) && choice("Let agents see", { value: entry.path, "aria-label": `Let agents see: ${entry.path}` });
  return [
    banner(noteCount ? "good" : "warning", [`${count(noteCount, "note")} in `, h("code", path), ". Nothing has been written yet."], back),
    warning && banner("warning", warning),
    h("h3.section-title", "Hidden from agents"),
    hiddenGroups.length ? pathList(hiddenGroups, allow) : h("p.lead", "Nothing. You can hide notes and folders later, under Settings."),
    skipped.length && [h("h3.section-title", "Not read"), pathList(skipped)],
    h("h3.section-title", "Types of note"),
    h("dl.properties", types.map(([type, { folder }]) => [h("dt", type), h("dd", folder ? h("code", `${folder}/`) : "No folder")])),
    schema.naming === "free" && h("p.hint", "New notes are named as yours are, Like This.md."),
  ];
}
