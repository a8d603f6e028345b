import { draft } from "../editor/drafts.js";

/** Shared text waits here until the capture box opens, which may be after signing in. */
const shared = draft();

const paragraphs = (...texts) => texts.filter(Boolean).join("\n\n");

/** Move text that another app shared from the address into storage, and route to Capture. */
export function takeSharedText() {
  const params = new URLSearchParams(location.search);
  const parts = [...new Set(["title", "text", "url"].map((name) => params.get(name)).filter(Boolean))];
  if (!parts.length) return;
  // Apps often repeat the title or the link in the text.
  const distinct = parts.filter((part) => !parts.some((other) => other !== part && other.includes(part)));
  if (shared.write(paragraphs(shared.read(), distinct.join("\n")))) history.replaceState(null, "", "/?tab=capture");
}

/** The text to show in a vault's capture box: its draft, to which any shared text is added. */
export function textToCapture(vault) {
  const unsent = draft(vault);
  const text = paragraphs(unsent.read(), shared.read());
  if (shared.read() && unsent.write(text)) shared.clear();
  return text;
}
