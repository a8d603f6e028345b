import { banner, button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { combine, hunks, linesOf } from "./lines.js";

/** The version on disk, with what changed there marked, and the ways to resolve the conflict. */
export function conflict({ base, theirs, mine, resolve, discard }) {
  const both = button("Keep both", { kind: "primary", onclick: () => resolve(combine(base, mine(), theirs)) });
  const update = () => (both.hidden = combine(base, mine(), theirs) === null);
  update();
  return {
    update,
    notice: banner("warning", "This note changed while you were editing. Nothing has been overwritten.",
      h("div.actions", both, button("Keep mine", { onclick: () => resolve(mine()) }), button("Take theirs", { onclick: discard }))),
    version: h("section.version", { "aria-label": "Their version" },
      h("h2", "Their version, now on disk"),
      h("pre", { tabindex: 0 }, markedLines(base, theirs))),
  };
}

function markedLines(base, theirs) {
  const added = new Set(hunks(linesOf(base), linesOf(theirs)).flatMap((hunk) => hunk.lines));
  return linesOf(theirs).map((line) => (line && added.has(line) ? h("ins", line, "\n") : `${line}\n`));
}
