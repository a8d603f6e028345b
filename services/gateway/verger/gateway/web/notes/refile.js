import { reportDecision } from "../activity/undo.js";
import { api, errorMessage } from "../api/http.js";
import { banner, button, choice, datalist, field, input, select } from "../ui/controls.js";
import { debounce, fill, h } from "../ui/dom.js";
import { folderOf } from "../ui/format.js";
import { region } from "../ui/region.js";
import { duplicateOption } from "./duplicate.js";

const ifChanged = (control, before) => (control.value.trim() === before ? undefined : control.value.trim());

export function renameForm(vault, text, open, close) {
  const name = input({ value: text.note.name, onfocus: () => name.select() });
  return refileForm(vault, text, open, close, {
    title: "Rename",
    done: "Renamed to",
    hint: "Type a new name to see what will happen.",
    fields: field("Name", name),
    change: () => ({ name: ifChanged(name, text.note.name) || undefined }),
  });
}

/** Move a note to any folder, or give it another type, which takes it to that type's folder. */
export function moveForm(vault, text, open, close) {
  const known = Object.keys(vault.schema.types);
  const [oldType, oldFolder] = [text.note.type ?? "", folderOf(text.note.path)];
  const type = select(known.includes(oldType) ? known : [[oldType, oldType || "No type"], ...known], {
    value: oldType,
    oninput() { folder.value = (type.value !== oldType && vault.schema.types[type.value]?.folder) || oldFolder; },
  });
  const folder = input({ value: oldFolder, placeholder: "Top level", oninput: suggestFolders });
  const folders = datalist(folder, []);

  async function suggestFolders() {
    const listed = await vault.get("/folder", { path: folderOf(folder.value), limit: 1 });
    fill(folders, listed.folders.map(({ path }) => h("option", { value: path })));
  }

  suggestFolders();
  return refileForm(vault, text, open, close, {
    title: "Move",
    done: "Moved to",
    hint: "Choose a type or a folder to see what will happen.",
    fields: h("div.fields", field("Type", type), field("Folder", folder), folders),
    change: () => ({ type: ifChanged(type, oldType), folder: ifChanged(folder, oldFolder) }),
  });
}

/** A form that changes a note's path. The server previews the outcome before Apply is offered. */
function refileForm(vault, { note, etag }, open, close, { title, done, hint, fields, change }) {
  let rewriteLinks;
  const rewrite = choice("Update the links to this note", { oninput() { rewriteLinks = rewrite.control.checked; } },
    "Obsidian cannot follow them otherwise.");
  const duplicate = duplicateOption(vault);
  const preview = h("div.refile-preview.stack", { "aria-live": "polite" });
  const apply = button("Apply", { kind: "primary", type: "submit", disabled: true });
  const refusal = (error) => banner("error", [errorMessage(error), duplicate.refused(error)]);

  function request() {
    if (Object.values(change()).every((value) => value === undefined)) return null;
    return { path: note.path, ...change(), rewriteLinks, force: duplicate.forced() };
  }

  let edits = 0;
  const refresh = region(preview,
    async () => ({ edits, plan: request() && (await api.post(`${vault.url}/refile`, { ...request(), dryRun: true })) }),
    ({ plan }) => {
      apply.disabled = !plan;
      // The server chooses the default, which depends on the vault.
      rewrite.hidden = !plan;
      rewrite.control.checked = rewriteLinks ?? Boolean(plan?.rewriteLinks);
      return plan ? outcome(plan) : h("p.hint", hint);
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
      const moved = await vault.post("/refile", request(), etag);
      reportDecision(vault, `${done} ${moved.path}`, moved);
      close();
      open(moved.path);
    } catch (error) {
      fill(preview, refusal(error));
    }
  }

  const form = h("form.refile", { "aria-label": title, oninput, onsubmit, onkeydown: ({ key }) => key === "Escape" && close() },
    fields,
    preview,
    duplicate.option,
    h("footer", rewrite, h("div.actions", button("Cancel", { onclick: close }), apply)));
  refresh();
  return form;
}

const outcome = ({ path, aliasAdded, statusDropped, warnings = [] }) => [
  h("dl.properties",
    h("dt", "New path"), h("dd", h("code", path)),
    aliasAdded && [h("dt", "Still found as"), h("dd", aliasAdded)],
    statusDropped && [h("dt", "Loses the status"), h("dd", statusDropped)]),
  warnings.map((warning) => banner("warning", warning)),
];
