import { h } from "../ui/dom.js";
import { withoutBrackets } from "../ui/format.js";

/** A run's report, in which each note that was written is a link. */
export function report(vault, { report: text, written, dryRun }) {
  function line(sentence) {
    const path = !dryRun && written.find((each) => sentence.endsWith(` ${each}.`));
    if (!path) return sentence;
    const tab = path.startsWith(`${vault.schema.inboxDir}/`) ? "inbox" : "notes";
    return [sentence.slice(0, -path.length - 1), h("a", { href: vault.href(tab, { note: path }) }, path)];
  }
  // What a write put in its note follows it, indented.
  const items = (text || "Nothing has been written yet.").split(/\n(?! )/).map((item) => item.split("\n"));
  return h("ul.report", items.map(([sentence, ...quoted]) =>
    h("li", line(sentence), quoted.map((words) => h("blockquote", withoutBrackets(words.trim()))))));
}
