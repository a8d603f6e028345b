import { fill, h, within } from "../core/dom.js";
import { banner, empty, segments } from "../ui/controls.js";
import { region } from "../ui/region.js";
import { commitButton } from "./decisions.js";
import { feed } from "./feed.js";
import { proposals } from "./proposals.js";

export function mount(root, { vault, signal }) {
  const head = h("header.toolbar.ruled");
  const commits = h("div.notices");
  const body = h("div.lens");
  let open;
  fill(root, head, commits, body);

  const refreshCommits = region(commits,
    async () => (await vault.get("/activity", { limit: 1 })).uncommitted ?? null,
    (reason) => reason && banner("warning", `A decision stands, but is not committed yet. ${reason}`, commitButton(vault)),
    () => null);
  refreshCommits();
  vault.onChange(signal, refreshCommits);

  return (route) => {
    const appends = route.lens === "appends";
    if (open?.appends !== appends) {
      open?.lifetime.abort();
      const lifetime = within(signal);
      open = { appends, lifetime, follow: (appends ? appendFeed : proposals)(body, vault, lifetime.signal) };
      fill(head, h("h1", "Inbox"), segments("Inbox", [
        ["Proposals", vault.href("inbox"), !appends],
        ["Appends", vault.href("inbox", { lens: "appends" }), appends],
      ]));
    }
    open.follow?.(route);
  };
}

function appendFeed(body, vault, signal) {
  fill(body, h("div.pane-body", h("div.column", feed(vault, signal, {
    load: async (page) => (await vault.get("/activity", { operation: "append", ...page })).entries,
    nothing: () => empty("activity", "No appends yet", "When an agent adds a line to a note's log, it shows here for you to keep or undo."),
  }))));
}
