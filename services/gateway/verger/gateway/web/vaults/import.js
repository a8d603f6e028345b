import { undo } from "../activity/undo.js";
import { dispatch } from "../api/events.js";
import { query } from "../api/http.js";
import { sendFile } from "../api/upload.js";
import { banner, button, disableWhile, field } from "../ui/controls.js";
import { formDialog, infoDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { capitalised, count } from "../ui/format.js";
import { pathList } from "./privacy.js";

const POLL_MS = 400;
const FORMATS = { chatgpt: "ChatGPT export", claude: "Claude export", notion: "Notion export", markdown: "Markdown" };

/** Ask for an export, show what importing it would do, then import it. */
export async function importNotes(vault) {
  const file = h("input", { type: "file", required: true, accept: ".zip,.json,.md", onchange: () => form().requestSubmit(), oninput: () => show() });
  const status = h("div.stack", { "aria-live": "polite" });
  const form = () => file.form;
  let planned;

  function show(plan, ...content) {
    planned = plan;
    fill(status, content);
    fill(form().querySelector("[type=submit] span"), plan ? "Import" : "Check the file");
  }

  async function submit() {
    const dryRun = !planned;
    try {
      const reply = await sendWithProgress(vault, file, dryRun, status);
      if (!dryRun) return reply;
      show(reply, banner("good", `${summary(reply)} Nothing has been imported yet.`), details(reply),
        reply.hidden.length && h("p.lead", "Conversations and diaries start hidden from agents. You can show them afterwards."));
      return false;
    } catch (error) {
      show();
      throw error;
    }
  }

  const imported = await formDialog({
    title: "Import",
    lead: "An export from ChatGPT, Claude or Notion, or a zipped folder of markdown. No note is replaced.",
    body: [field("File", file), status],
    action: "Check the file",
    ready: () => !planned || planned.notes + planned.attachments > 0,
    submit,
  });
  if (!imported) return;
  dispatch({ type: "written", vault: vault.id });
  showOutcome(vault, imported);
}

async function sendWithProgress(vault, file, dryRun, status) {
  const [bar, label] = [h("progress", { "aria-label": "Progress" }), h("span", "Uploading…")];
  let isUploaded = false;
  fill(status, h("p.working", bar, label));
  const timer = setInterval(async () => {
    const { stage, done, total } = isUploaded ? await vault.get("/import") : {};
    if (!stage) return;
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
    fill(label, capitalised(stage), total ? `: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}` : "…");
  }, POLL_MS);
  file.disabled = true;
  try {
    return await sendFile(`${vault.url}/import${query({ dryRun, name: file.files[0].name })}`, file.files[0], (share) => {
      bar.value = share;
      isUploaded = share === 1;
    });
  } finally {
    clearInterval(timer);
    file.disabled = false;
  }
}

const summary = ({ format, notes, attachments, unchanged }) =>
  `${FORMATS[format] ?? format}: ${count(notes, "new note")}, ${count(attachments, "attachment")}${unchanged ? `, ${unchanged.toLocaleString("en")} already here` : ""}.`;

const details = ({ review, leftOut }) => [
  review.length && [h("h3.section-title", "Placed under another name, or in the inbox"), pathList(review)],
  leftOut.length && [h("h3.section-title", "Left out"), pathList(leftOut)],
];

function showOutcome(vault, reply) {
  const closing = (work) => disableWhile(async () => {
    await work();
    dialog.close();
  });
  const dialog = infoDialog("Imported",
    banner("good", summary(reply)),
    details(reply),
    reply.hidden.length && h("p.lead", `Hidden from agents: ${reply.hidden.slice(0, 3).join(", ")}${reply.hidden.length > 3 ? " and more" : ""}.`),
    h("footer",
      reply.id && button("Undo the import", { icon: "undo", onclick: closing(() => undo(vault, { id: reply.id })) }),
      reply.hidden.length && button("Let agents see them", { onclick: closing(() => vault.post("/privacy", { allow: reply.hidden })) }),
      button("Done", { kind: "primary", onclick: () => dialog.close() })));
}
