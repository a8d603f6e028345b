import { feed } from "../activity/feed.js";
import { canWrite } from "../api/session.js";
import { button, empty } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { onKeys } from "../ui/keys.js";

/** The lines that were added to notes' Logs. Those of agents are marked as new until a person has seen them. */
export function appendFeed(body, vault, signal) {
  const bar = h("div.triage-slot");
  let markSeen;

  async function load(page) {
    const { entries, unseen } = await vault.get("/activity", { operation: "append", ...page });
    if (!page.before) showUnseen(entries, unseen);
    return entries;
  }

  function showUnseen(entries, unseen) {
    // Only as far as the newest line that is listed, so that one on its way stays new.
    markSeen = unseen && canWrite() ? () => vault.post("/activity/seen", { upTo: entries[0].id }) : undefined;
    fill(bar, markSeen && h("div.triage",
      h("p.destination", `${count(unseen, "new line")} from agents. Undo any that is wrong.`),
      h("div.actions", button("Mark as seen", { kind: "primary", key: "S", onclick: markSeen }))));
  }

  onKeys(signal, { s: () => markSeen?.() });
  fill(body, bar, h("div.pane-body", h("div.column", feed(vault, signal, {
    load,
    nothing: () => empty("activity", "No appends yet", "When an agent adds a line to a note's Log, it shows here for you to keep or undo."),
  }))));
}
