import { h } from "../core/dom.js";
import { nameOf } from "../core/words.js";

/** What the model said that it did, and the notes that it really wrote. */
export function report(vault, { report: text, written, dryRun }) {
  const link = (path) => {
    const proposed = path.startsWith(`${vault.schema.inboxDir}/`);
    return h("li",
      h(proposed ? "span.tag.good" : "span.tag", proposed ? "Proposed" : "Appended"),
      dryRun ? nameOf(path) : h("a", { href: vault.href(proposed ? "inbox" : "notes", { note: path }) }, nameOf(path)));
  };
  return [
    text && h("p.verbatim", text),
    written.length ? h("ul.written", { "aria-label": "Written" }, written.map(link)) : h("p.hint", "Nothing was written."),
  ];
}
