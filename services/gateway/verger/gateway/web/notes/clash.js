import { h } from "../core/dom.js";
import { nameOf } from "../core/words.js";
import { choice } from "../ui/controls.js";

/** What a form offers when the server finds a duplicate: the other note, or going ahead anyway. */
export function clash(vault) {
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
