import { h } from "../core/dom.js";

/** A run's report, in which each note that was written is a link. */
export function report(vault, { report: text, written, dryRun }) {
  function line(sentence) {
    const path = !dryRun && written.find((each) => sentence.endsWith(` ${each}.`));
    if (!path) return h("li", sentence);
    const tab = path.startsWith(`${vault.schema.inboxDir}/`) ? "inbox" : "notes";
    return h("li", sentence.slice(0, -path.length - 1), h("a", { href: vault.href(tab, { note: path }) }, path));
  }
  return h("ul.report", (text || "Nothing has been written yet.").split("\n").map(line));
}
