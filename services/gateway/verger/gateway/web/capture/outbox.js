import { api, errorMessage } from "../api/http.js";
import { allDrafts, draft } from "../editor/drafts.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { textToCapture } from "./shared.js";

let sending = false;

/** A capture's idempotency key, so that sending it again cannot file it twice. Keys sort by time. */
export const newKey = () => `${Date.now()}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;

export const sendCapture = (vault, key, request) =>
  api.post(`/api/vaults/${encodeURIComponent(vault)}/capture`, request, { "Idempotency-Key": key });

/** Whether an error means that the server, or its capture service, did not get the text. */
export const isOutage = ({ status, details }) => !details?.run && (status === 0 || status >= 502);

const waiting = () =>
  allDrafts().filter(([, , key]) => key).map(([vault, , key]) => ({ vault, key, stored: draft(vault, null, key) }));

/** Send the kept captures, oldest first. One that is refused stays, with the reason. */
export async function sendWaiting() {
  if (sending) return;
  sending = true;
  try {
    for (const capture of waiting()) await sendKept(capture);
  } finally {
    sending = false;
    dispatchEvent(new Event("outbox"));
  }
}

async function sendKept({ vault, key, stored }) {
  const { request, problem } = stored.read() ?? {};
  if (!request || problem) return;
  try {
    await sendCapture(vault, key, request);
    stored.clear();
    toast("Captured the text that was waiting");
  } catch (error) {
    if (isOutage(error)) return;
    // A run holds the text now, and can be retried from Runs.
    if (error.details?.run) stored.clear();
    else stored.write({ request, problem: errorMessage(error) });
    toast("A text that was waiting could not be captured", { tone: "error", detail: errorMessage(error) });
  }
}

/** The text area for a capture, which keeps a draft, and the list of captures that wait to be sent. */
export function captureBox(vault, signal) {
  const unsent = draft(vault);
  const text = h("textarea", {
    "aria-label": "Text to capture",
    placeholder: "Who did you meet? What was decided? Write it as it comes.",
    required: true,
    value: textToCapture(vault),
    oninput: () => (text.value ? unsent.write(text.value) : unsent.clear()),
  });
  const list = h("section", { "aria-label": "Waiting to be sent" });

  function edit(stored) {
    text.value = [text.value, stored.read()?.request.text].filter(Boolean).join("\n\n");
    if (unsent.write(text.value)) stored.clear();
    showList();
  }

  function row({ stored }) {
    const { request, problem } = stored.read();
    return h("div.card-bar",
      h("p.verbatim", request.text, problem && h("small.caution", ` ${problem}`)),
      button("Edit", { kind: "quiet", onclick: () => edit(stored) }));
  }

  function showList() {
    const rows = waiting().map(row);
    fill(list, rows.length && [h("h2.section-title", "Waiting to be sent"), h("div.card", rows)]);
  }

  function clear() {
    // The user may have left, come back and begun another text.
    if (unsent.read() === text.value) unsent.clear();
    text.value = "";
  }

  /** Keep a capture until `sendWaiting`, and empty the box. Returns false if the storage is full. */
  function keep(key, request) {
    const isKept = draft(vault, null, key).write({ request });
    if (isKept) clear();
    showList();
    return isKept;
  }

  unsent.follow(signal, (elsewhere) => {
    if (!text.readOnly) text.value = elsewhere ?? "";
  });
  addEventListener("outbox", showList, { signal });
  showList();
  return { text, list, clear, keep };
}
