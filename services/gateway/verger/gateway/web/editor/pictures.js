import { iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { applyEdit } from "./formatting.js";

/** Upload files that are pasted or dropped into a textarea, and embed them. Returns a button that asks for one. */
export function pictures(vault, notePath, textarea) {
  async function attach(files) {
    for (const file of files) {
      toast(`Adding ${file.name}…`);
      const { path } = await vault.upload(await pathFor(vault, notePath, file), file);
      const caret = textarea.selectionEnd;
      if (textarea.isConnected) applyEdit(textarea, { from: caret, to: caret, insert: `![[${path.split("/").at(-1)}]]\n` });
      toast(`Saved as ${path}`);
    }
  }

  function receive(event, { files, types }) {
    // Office programs copy text together with a picture of it.
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    attach([...files]);
  }

  const chooser = h("input", { type: "file", multiple: true, hidden: true, onchange: () => attach([...chooser.files]).finally(() => { chooser.value = ""; }) });
  textarea.addEventListener("paste", (event) => receive(event, event.clipboardData));
  textarea.addEventListener("drop", (event) => receive(event, event.dataTransfer));
  textarea.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  return [iconButton("picture", "Add a picture or file", { onclick: () => chooser.click() }), chooser];
}

/** A path in the vault's attachment folder. The time in its name makes it unique, so the name alone links to it. */
async function pathFor(vault, notePath, file) {
  const { folder } = await vault.get("/attachment-folder", { path: notePath });
  const [, stem, extension = ""] = /^\.*(.*?)(\.\w+)?$/s.exec(file.name);
  const stamp = new Date().toISOString().replace(/\D/g, "");
  const name = `${stem.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 40)}-${stamp}${extension}`;
  return folder ? `${folder}/${name}` : name;
}
