import { errorMessage } from "../api/http.js";
import { button, empty } from "./controls.js";
import { fill } from "./dom.js";

export const failure = (error, retry) =>
  empty("warning", "This could not be loaded", errorMessage(error), button("Try again", { onclick: error.details.needsReload ? () => location.reload() : retry }));

/**
 * Keep an element showing `draw(await load())`, and return the function that refreshes it.
 *
 * Only the newest load is drawn, and only if it differs from what is shown, so that a live update
 * does not disturb a reader's selection or scrolling.
 */
export function region(element, load, draw, onFailure = failure) {
  let latest = 0;
  let shown;
  return async function refresh() {
    const request = ++latest;
    try {
      const data = await load();
      const json = JSON.stringify(data);
      if (request !== latest || json === shown) return;
      shown = json;
      keepingFocus(element, () => fill(element, draw(data)));
    } catch (error) {
      if (request !== latest) return;
      shown = undefined;
      fill(element, onFailure(error, refresh));
    }
  };
}

function keepingFocus(element, redraw) {
  const { activeElement: before } = document;
  const wasInside = element.contains(before);
  redraw();
  if (!wasInside || before.isConnected) return;
  const equals = [...element.querySelectorAll(before.tagName)].filter((other) => isSameControl(other, before));
  if (equals.length === 1) equals[0].focus({ preventScroll: true });
}

/** A control whose look changes as it is used, such as a folder or a task, is known by its key or line. */
function isSameControl(a, b) {
  const [keyA, keyB] = [a, b].map(({ dataset }) => dataset.key ?? dataset.line);
  return keyA === undefined ? a.isEqualNode(b) : keyA === keyB;
}
