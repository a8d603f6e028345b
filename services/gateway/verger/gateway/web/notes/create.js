import { field, input, select } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { capitalised } from "../ui/format.js";
import { duplicateOption } from "./duplicate.js";

const FILLED_BY_SERVER = ["type", "updated", "source", "date"];

/** Ask for a name and a type, file the note, and open it in the editor. */
export async function createNote(vault, { name = "", type } = {}) {
  const { types, requiredFrontmatter, inboxDir } = vault.schema;
  const title = input({ required: true, value: name, autocapitalize: "words" });
  const kind = select(Object.keys(types), { value: Object.hasOwn(types, type) ? type : null, onchange: showType });
  const destination = h("span");
  const extras = h("div.stack");
  const duplicate = duplicateOption(vault);

  function showType() {
    const { folder, extraRequiredFrontmatter = [] } = types[kind.value];
    const keys = new Set([...requiredFrontmatter, ...extraRequiredFrontmatter]);
    for (const key of FILLED_BY_SERVER) keys.delete(key);
    fill(destination, `It will be filed in ${folder ?? inboxDir}/.`);
    fill(extras, [...keys].map((key) => field(capitalised(key), input({ "data-key": key, required: true }))));
  }

  function content() {
    const lines = [...extras.querySelectorAll("input")].map((box) => `${box.dataset.key}: ${JSON.stringify(box.value)}\n`);
    return `${lines.length ? `---\n${lines.join("")}---\n\n` : ""}# ${title.value.trim()}\n\n`;
  }

  showType();
  const filed = await formDialog({
    title: "New note",
    body: [field("Name", title), field("Type", kind, destination), extras, duplicate.option],
    action: "Create note",
    refused: duplicate.refused,
    submit: () => vault.post("/notes", { name: title.value.trim(), type: kind.value, content: content(), force: duplicate.forced() }),
  });
  if (filed) vault.go("notes", { note: filed.path, mode: "edit" });
}
