// The page that the service worker opens when the server cannot be reached.
import { applyTheme } from "../shell/theme.js";
import { button, page } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { captureBox, newKey } from "./outbox.js";
import { takeSharedText } from "./shared.js";

const RETRY_MS = 3000;

applyTheme();
takeSharedText();
const box = captureBox(localStorage.getItem("verger.vault"));

function onsubmit(event) {
  event.preventDefault();
  box.keep(newKey(), { text: box.text.value });
}

async function reloadIfReachable() {
  const isTyping = box.text.value && document.activeElement === box.text;
  if (!isTyping && (await fetch("/healthz").catch(() => null))?.ok) location.reload();
}

fill(document.getElementById("app"),
  page("Verger cannot be reached", "You can still capture. The text stays on this device, and is sent once the server is back.",
    button("Try again", { onclick: () => location.reload() }),
    h("form.card.capture", { onsubmit }, box.text, h("footer.card-bar", h("span"), button("Capture", { kind: "primary", type: "submit" }))),
    box.list));
addEventListener("online", reloadIfReachable);
setInterval(reloadIfReachable, RETRY_MS);
