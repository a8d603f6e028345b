import { errorMessage } from "../api/http.js";
import { banner, button, iconButton } from "./controls.js";
import { fill, h } from "./dom.js";

/** Show a modal, which removes itself once closed. */
export function modal(attributes, ...content) {
  const dialog = h("dialog", { onclose: () => dialog.remove(), ...attributes }, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function infoDialog(title, ...content) {
  const dialog = modal({ "aria-label": title }, h("div.dialog-body", heading(title, () => dialog.close()), content));
  return dialog;
}

const heading = (title, close) => h("header", h("h2", title), iconButton("close", "Close", { onclick: close }));

/**
 * Show a form in a modal, and resolve with what `submit` returns, or undefined if it is cancelled.
 *
 * `submit` is given the form's named controls. A refusal is shown in the form, which stays open, as
 * it does when `submit` returns false. `ready` says whether the form may be sent yet.
 */
export function formDialog({ id, title, lead, body, action, danger, submit, ready = () => true, refused }) {
  const problem = h("div");
  const send = button(action, { kind: danger ? "danger" : "primary", type: "submit" });
  const cancel = button("Cancel", { onclick: () => dialog.close() });
  const form = h("form.dialog-body", { onsubmit, oninput: update },
    heading(title, () => busy || dialog.close()),
    lead && h("p.lead", lead),
    body,
    problem,
    h("footer", cancel, send));
  let busy = false;
  let result;

  function update() {
    cancel.disabled = busy;
    send.disabled = busy || !ready(form.elements);
    form.ariaBusy = busy;
  }

  async function onsubmit(event) {
    event.preventDefault();
    busy = true;
    update();
    fill(problem);
    try {
      result = await submit(form.elements);
      if (result !== false) dialog.close();
    } catch (error) {
      fill(problem, banner("error", [errorMessage(error), refused?.(error)]));
      problem.scrollIntoView({ block: "center" });
    } finally {
      busy = false;
      update();
      // The control that had the focus may have been disabled or hidden meanwhile.
      const { activeElement: focused } = document;
      if (dialog.open && !(form.contains(focused) && focused.checkVisibility())) send.focus({ preventScroll: true });
    }
  }

  update();
  const dialog = modal({ id, "aria-label": title, oncancel: (event) => busy && event.preventDefault() }, form);
  (form.querySelector("input:enabled, select, textarea") ?? (danger ? cancel : send)).focus();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(result || undefined)));
}
