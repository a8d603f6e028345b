import { api } from "../api/http.js";
import { banner, choice, field, group, input, datalist, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";

const ID_RULE = "Lower-case letters, digits, dots, dashes and underscores.";
const PLAN_STEPS = 200;
const INTERVALS = [60, 300, 900, 3600, 86400];

const post = (action, body) => api.post(`/api/vaults/${action}`, body);
const typed = (control) => control.value.trim() || undefined;

const create = () => ({
  title: "Create a vault",
  lead: "Verger makes its folder, with the standard schema and a git repository.",
  body: [field("Id", input({ name: "id", required: true }), ID_RULE), field("Display name", input({ name: "displayName" }))],
  action: "Create",
  submit: async ({ id, displayName }) => `Created ${(await post("create", { id: typed(id), displayName: typed(displayName) })).id}.`,
});

function every(seconds) {
  const [size, unit] = [[86400, "day"], [3600, "hour"], [60, "minute"], [1, "second"]].find(([size]) => seconds % size === 0);
  return `Every ${seconds === size ? unit : count(seconds / size, unit)}`;
}

/** A choice of intervals. It includes the current one, which the command line can set to any value. */
function timer(name, value) {
  const intervals = [...new Set([0, ...INTERVALS, value])].sort((a, b) => a - b);
  return select(intervals.map((seconds) => [seconds, seconds ? every(seconds) : "Off"]), { name, value });
}

function edit({ id, displayName, channels, commitEvery, syncEvery }) {
  const channel = (name, label, ...fields) => {
    const open = channels.includes(name);
    return [
      choice(label, { name, checked: open }, open && "Set up. Leave the fields empty to keep it as it is."),
      h("div.when-chosen", fields),
    ];
  };
  return {
    title: `Edit ${id}`,
    body: [
      field("Display name", input({ name: "displayName", required: true, value: displayName })),
      group("Sync channels",
        channel("vaultGit", "A git remote", field("Remote URL", input({ name: "remoteUrl", placeholder: "git@host:you/notes.git" })), field("Branch", input({ name: "branch" }))),
        channel("hybrid", "Another Verger", field("Its vault's git URL", input({ name: "url", placeholder: "https://host/api/vaults/ID/git" })), field("Its token", input({ name: "token", type: "password" })))),
      field("Timed commits", timer("commitEvery", commitEvery), "They take in your edits and agents' writes. Your decisions commit at once."),
      field("Timed sync", timer("syncEvery", syncEvery), "It pulls and pushes on each channel, and prefers local in a conflict."),
    ],
    action: "Save",
    ready({ vaultGit, remoteUrl, hybrid, url, token }) {
      // The server takes a token only with the address that it is for.
      url.required = hybrid.checked && Boolean(typed(token));
      return [[vaultGit, remoteUrl], [hybrid, url]].every(([box, address]) => !box.checked || channels.includes(box.name) || typed(address));
    },
    async submit(controls) {
      const timers = { commitEvery: Number(controls.commitEvery.value), syncEvery: Number(controls.syncEvery.value) };
      await post("update", { id, displayName: typed(controls.displayName), ...timers, ...changedChannels(channels, controls) });
      return `Saved ${id}.`;
    },
  };
}

function changedChannels(channels, { vaultGit, remoteUrl, branch, hybrid, url, token }) {
  const changed = (box, ...fields) => box.checked !== channels.includes(box.name) || (box.checked && fields.some(typed));
  return {
    ...(changed(vaultGit, remoteUrl, branch) && { vaultGit: { enabled: vaultGit.checked, remoteUrl: typed(remoteUrl), branch: typed(branch) } }),
    ...(changed(hybrid, url) && { hybrid: hybrid.checked ? { url: typed(url), token: typed(token) } : { url: "" } }),
  };
}

function alias({ id }, vaults) {
  const others = vaults.map((info) => info.id).filter((other) => other !== id);
  return {
    title: `Redirect ${id}`,
    lead: `Whatever asks for ${id} is sent to another vault. No note is moved or deleted.`,
    body: others.length ? field("Redirect to", select(others, { name: "to" })) : banner("warning", "There is no other vault to redirect to."),
    action: "Set alias",
    ready: () => others.length,
    submit: async ({ to }) => `${id} now redirects to ${(await post("alias", { from: id, to: to.value })).to}.`,
  };
}

const unalias = ({ id, aliasOf }) => ({
  title: `Remove the redirect from ${id}?`,
  lead: `Whatever asks for ${id} will no longer reach ${aliasOf}.`,
  action: "Remove alias",
  async submit() {
    await api.delete("/api/vaults/alias", { body: { from: id } });
    return `${id} no longer redirects.`;
  },
});

function merge({ id }, vaults) {
  const target = input({ name: "target", required: true, value: id });
  const boxes = vaults.map((info) => choice(info.id, { name: "sources", value: info.id }));
  const sources = () => boxes.filter((box) => !box.hidden && box.control.checked).map((box) => box.control.value);
  const plan = h("div");
  return {
    title: "Merge vaults",
    lead: "Each source will redirect to the target.",
    body: [
      field("Target", target, "An id that does not exist yet is created."),
      datalist(target, vaults.map((info) => info.id)),
      group("Sources", boxes),
      group("Options",
        choice("Copy notes into the target", { name: "copyRecords" }, "Otherwise their notes stay where they are, out of sight."),
        choice("Merge duplicates", { name: "dedup", checked: true }),
        choice("Delete the sources afterwards", { name: "deleteSources" }),
        choice("Dry run: only show the plan", { name: "dryRun" })),
      plan,
    ],
    action: "Merge",
    ready({ copyRecords, dedup, deleteSources }) {
      for (const box of boxes) box.hidden = box.control.value === typed(target);
      dedup.disabled = deleteSources.disabled = !copyRecords.checked;
      deleteSources.checked &&= copyRecords.checked;
      return sources().length;
    },
    async submit(controls) {
      const options = Object.fromEntries(["copyRecords", "dedup", "deleteSources", "dryRun"].map((name) => [name, controls[name].checked]));
      const merged = await post("merge", { sources: sources(), target: typed(target), ...options });
      const metrics = [
        `${merged.copied} copied, ${merged.deduplicated} deduplicated, ${merged.skipped} skipped.`,
        merged.attachments && `Also ${count(merged.attachments, "attachment")}.`,
        merged.setAside && `${count(merged.setAside, "duplicate")} differed; a merge keeps both versions in the note's history.`,
      ].filter(Boolean).join(" ");
      if (options.dryRun) return showPlan(plan, metrics, (merged.plan ?? []).map(mergeStep));
      return [
        `Merged ${merged.sources.join(", ")} into ${merged.target}: ${metrics}`,
        merged.review.length && [" These need a look:", stepList(merged.review.map(mergeStep))],
      ];
    },
  };
}

const mergeStep = ({ action, source, path, to, reason }) => [action, `${source}/${path}${to && to !== path ? ` → ${to}` : ""}`, reason];

/** Each step is an action, its file, and perhaps a reason. */
const stepList = (steps) =>
  steps.length && h("dl.properties.plan", { tabindex: 0 },
    steps.slice(0, PLAN_STEPS).map(([action, file, reason]) => [h("dt", action), h("dd", h("code", file), reason && h("small", reason))]),
    steps.length > PLAN_STEPS && h("dt", `and ${(steps.length - PLAN_STEPS).toLocaleString("en")} more`));

function showPlan(element, summary, steps) {
  fill(element, banner("good", [`Dry run: ${summary} Nothing has changed.`, stepList(steps)])).scrollIntoView({ block: "center" });
  element.closest("form").addEventListener("input", () => fill(element), { once: true });
  return false;
}

const rename = ({ id }) => ({
  title: `Rename ${id}`,
  lead: "The old id will redirect to the new one, so tokens and bindings keep working.",
  body: field("New id", input({ name: "to", required: true }), ID_RULE),
  action: "Rename",
  submit: async ({ to }) => `Renamed ${id} to ${(await post("rename", { from: id, to: typed(to) })).to}.`,
});

function sync({ id, channels }) {
  const plan = h("div");
  const way = (value, label) => choice(label, { type: "radio", name: "direction", value, checked: value === "both" });
  return {
    title: `Sync ${id}`,
    lead: !channels.length && "This vault has no sync channel yet. Add one under Edit.",
    body: [
      group("Direction", h("div.actions.spaced", way("pull", "Pull"), way("push", "Push"), way("both", "Both"))),
      field("In a conflict, prefer", select([["local", "Local"], ["remote", "Remote"]], { name: "prefer" }), "The other version arrives in the inbox."),
      choice("Dry run: only show what would change", { name: "dryRun" }),
      plan,
    ],
    action: "Sync",
    async submit({ direction, prefer, dryRun }) {
      const { pulled, pushed, conflicts, held } = await post("sync", { id, direction: direction.value, prefer: prefer.value, dryRun: dryRun.checked });
      const metrics = `${pulled.length} pulled, ${pushed.length} pushed, ${count(conflicts.length, "conflict")}.`;
      const steps = (action, paths) => paths.map((path) => [action, path]);
      const heldBack = steps("not checked out", held);
      if (dryRun.checked) return showPlan(plan, metrics, [...steps("conflict", conflicts), ...heldBack, ...steps("pull", pulled), ...steps("push", pushed)]);
      return [`Synced ${id}: ${metrics}`, stepList([...steps("other version", conflicts), ...heldBack])];
    },
  };
}

function remove({ id, path, managed, aliasOf, redirects }) {
  const redirectNotice = aliasOf ? `It redirects to ${aliasOf}.` : redirects.length && `These redirect here: ${redirects.join(", ")}.`;
  return {
    title: `Delete ${id}?`,
    lead: managed ? "Its folder moves to the trash, from where you can restore it." : `It is unmounted. The folder ${path} stays as it is.`,
    body: [
      field(`Type ${id} to confirm`, input({ name: "confirm" })),
      redirectNotice && choice("Remove its redirects too", { name: "force" }, redirectNotice),
    ],
    action: "Delete",
    danger: true,
    ready: ({ confirm }) => confirm.value === id,
    submit: async ({ force }) => `Deleted ${(await post("delete", { id, confirm: true, force: Boolean(force?.checked) })).id}.`,
  };
}

const restore = ({ id }) => ({
  title: `Restore ${id}?`,
  lead: "The vault last deleted under this id comes back, with its notes and its history.",
  action: "Restore",
  submit: async () => `Restored ${(await post("restore", { id })).id}.`,
});

const purge = ({ id }) => ({
  title: `Delete ${id} for good?`,
  lead: "Its history, and its notes in the trash, are erased. This cannot be undone. A folder that you chose yourself is left as it is.",
  body: field(`Type ${id} to confirm`, input({ name: "confirm" })),
  action: "Delete for good",
  danger: true,
  ready: ({ confirm }) => confirm.value === id,
  async submit() {
    await api.post("/api/trash/purge", { id, confirm: true });
    return `Erased ${id}.`;
  },
});

/** For each action, the form of its modal, given the row's vault and all vaults. */
export const FORMS = { create, edit, alias, unalias, merge, rename, sync, delete: remove, restore, purge };
