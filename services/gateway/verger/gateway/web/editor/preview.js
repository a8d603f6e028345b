import { api } from "../api/http.js";
import { prose } from "../notes/prose.js";
import { button } from "../ui/controls.js";
import { debounce, h } from "../ui/dom.js";
import { COMMAND, isCommand } from "../ui/keys.js";
import { region } from "../ui/region.js";

const PAUSE_MS = 200;

/** A rendering of the text that is being typed, and the button that shows it. */
export function preview(vault, path, textarea, signal) {
  const element = h("section.preview", { "aria-label": "Preview", hidden: true, tabindex: 0 });
  const toggle = button("Preview", { kind: "quiet", icon: "eye", title: `${COMMAND}E`, "aria-expanded": false, onclick: flip });
  const refresh = region(element, () => api.post(`${vault.url}/render`, { path, content: textarea.value }), ({ html }) => prose(html, vault, path));

  function flip() {
    element.hidden = !element.hidden;
    toggle.ariaExpanded = !element.hidden;
    if (element.hidden) textarea.focus();
    else refresh();
  }

  textarea.addEventListener("input", debounce(() => element.hidden || signal.aborted || refresh(), PAUSE_MS));
  addEventListener("keydown", (event) => {
    if (!isCommand(event, "e")) return;
    event.preventDefault();
    flip();
  }, { signal });
  return { element, toggle };
}
