import { choice } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { nameOf } from "../ui/format.js";

/** The form controls for a duplicate name: a link to the other note, and a box to go ahead anyway. */
export function duplicateOption(vault) {
  const option = choice("It is a different thing: go ahead anyway", { name: "force" });
  option.hidden = true;
  return {
    option,
    forced: () => option.control.checked,
    refused({ code, details: { path } }) {
      if (code === "duplicate") option.hidden = false;
      return path && [" ", h("a", { href: vault.href("notes", { note: path }) }, `Open ${nameOf(path)}`)];
    },
  };
}
