import { dispatch, EVERY_VAULT, onEvents, holdEventsUntil } from "../api/events.js";
import { api } from "../api/http.js";
import { isOwner } from "../api/session.js";
import { banner, button, empty, iconButton, page, table } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { dayAndTime } from "../ui/format.js";
import { region } from "../ui/region.js";
import { href } from "../ui/route.js";
import { FORMS } from "./forms.js";
import { newVaultButton } from "./new-vault.js";

const LABELS = {
  create: "Create", edit: "Edit", alias: "Alias", merge: "Merge", rename: "Rename",
  unalias: "Remove alias", sync: "Sync", delete: "Delete", restore: "Restore", purge: "Delete for good",
};

export function mount(root, { signal }) {
  const outcome = h("div");
  const listing = h("div.stack");
  let vaults = [];
  let vaultsManagerBusy = false;

  function setBusy(busy) {
    vaultsManagerBusy = busy;
    for (const control of root.querySelectorAll("[data-vault-action]")) control.disabled = busy;
  }

  /** A form's `submit` returns what the banner will say, or false to stay open. */
  async function act(action, info) {
    const form = FORMS[action](info, vaults);
    async function submit(controls) {
      setBusy(true);
      try {
        return await holdEventsUntil(form.submit(controls));
      } finally {
        setBusy(false);
      }
    }
    fill(outcome);
    const said = await formDialog({ ...form, id: "modal-vault-action", submit });
    if (said) fill(outcome, banner("good", said, iconButton("close", "Dismiss", { onclick: () => fill(outcome) }))).scrollIntoView({ block: "center" });
    dispatch({ type: "written", vault: EVERY_VAULT });
  }

  const actionButton = (action, info, kind) =>
    button(LABELS[action], { kind, "data-vault-action": action, "data-key": `${action}/${info?.id}`, disabled: vaultsManagerBusy, onclick: () => act(action, info) });

  function draw([listed, trash]) {
    vaults = listed;
    const rows = [...listed, ...bareRedirects(listed)].map((info) => row(info, actionButton));
    return [
      rows.length
        ? table(["Id", "Display name", "Redirects to", "Records", "Actions"], rows)
        : empty("vaults", "No vault yet", "Create one in the server's own folder, or mount notes that you already have."),
      trash.length && [
        h("h2.section-title", "Trash"),
        table(["Id", "Deleted", "Actions"], trash.map((info) =>
          ({ cells: [h("strong", info.id), dayAndTime(info.deleted), h("div.actions", actionButton("restore", info), actionButton("purge", info))] }))),
      ],
    ];
  }

  const refresh = region(listing, () => Promise.all([api.get("/api/vaults"), loadTrash()]), draw);
  refresh();
  onEvents(signal, () => true, refresh);
  fill(root, page("Vaults", "Each vault is a folder of notes. An alias redirects one vault's id to another.",
    isOwner() && [newVaultButton(), actionButton("create", null, "primary")], outcome, listing));
}

/** List the trash. A failure gives an empty list, so that the vaults still show while triage is down. */
const loadTrash = () => (isOwner() ? api.get("/api/trash").catch(() => []) : []);

/** The ids that renames and merges left behind, which have no folder of their own. */
const bareRedirects = (vaults) =>
  vaults.flatMap((info) => info.redirects.map((id) => ({ id, aliasOf: info.id })))
    .filter(({ id }) => !vaults.some((info) => info.id === id));

function row(info, actionButton) {
  const { id, displayName, aliasOf, recordCount, path, ready, warnings = [] } = info;
  const actions = path ? ["edit", "alias", "merge", "rename", aliasOf && "unalias", "sync", "delete"] : ["unalias"];
  return {
    "data-vault-id": id,
    cells: [
      [
        h("a.strong", { href: href({ tab: "home", vault: id }) }, id),
        path && h("small.path", { title: path }, h("bdi", path)),
        warnings.map((warning) => h("small.caution", warning)),
      ],
      displayName ?? "—",
      aliasOf ?? "—",
      path && !ready && !aliasOf ? "Not ready" : (recordCount?.toLocaleString("en") ?? "—"),
      h("div.actions.compact", isOwner() && actions.map((action) => action && actionButton(action, info))),
    ],
  };
}
