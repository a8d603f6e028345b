import { ApiError } from "../api/http.js";

const BOX = /^(\ufeff?(?:[ \t>]*(?:[-*+]|\d+[.)])[ \t]+)+\[)[ xX](?=\])/;

/** Tick or untick the task on a line of `text`, a note as it was read. No other byte changes. */
export async function setTask(vault, { note, content, etag }, line, done) {
  const lines = content.split("\n");
  if (!BOX.test(lines[line - 1] ?? "")) throw taskMoved();
  lines[line - 1] = lines[line - 1].replace(BOX, `$1${done ? "x" : " "}`);
  const saved = lines.join("\n");
  return { note, content: saved, etag: (await vault.save(note.path, saved, etag)).etag };
}

export const taskMoved = () => new ApiError(412, { error: "The note has changed since this task was shown. Look at it again." });

/** Let the tasks in a rendered note be ticked. Those of embedded notes have no line, and stay disabled. */
export function enableTasks(body, vault, text) {
  // Each tick saves over the version that the one before it left.
  let latest = Promise.resolve(text);
  for (const box of body.querySelectorAll("input[data-line]:not([data-embed] *)")) {
    box.disabled = false;
    box.addEventListener("change", () => {
      const [before, done] = [latest, box.checked];
      const saving = before.then((current) => setTask(vault, current, Number(box.dataset.line), done));
      latest = saving.catch(() => before);
      return saving.catch((error) => {
        box.checked = !done;
        throw error;
      });
    });
  }
}
