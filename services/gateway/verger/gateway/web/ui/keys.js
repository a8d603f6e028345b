export const COMMAND = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl ";

export const isCommand = (event, key) => (event.metaKey || event.ctrlKey) && event.key?.toLowerCase() === key;

const TYPING = "input:not([type=checkbox]), textarea, select";

/** Bind single keys, which are ignored while the user types or a modal or menu is open. */
export function onKeys(signal, actions, repeatable = []) {
  addEventListener("keydown", (event) => {
    const action = actions[event.key];
    if (!action || event.metaKey || event.ctrlKey || event.altKey) return;
    // A modal that has just closed keeps the focus until the next frame.
    const typing = event.target.matches?.(TYPING) && !event.target.closest("dialog");
    if (typing || document.querySelector("dialog[open], :popover-open")) return;
    event.preventDefault();
    // A key that is held down must not decide one proposal after another.
    if (!event.repeat || repeatable.includes(event.key)) action();
  }, { signal });
}

/** Let the up and down arrows move the focus through `stops()`, a list of elements. */
export const arrowsThrough = (stops) => (event) => {
  const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  const elements = stops();
  elements[elements.indexOf(event.target) + direction]?.focus();
};
