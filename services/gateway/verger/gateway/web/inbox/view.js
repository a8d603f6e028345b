import { commitButton } from "../activity/undo.js";
import { banner, segments } from "../ui/controls.js";
import { fill, h, childController } from "../ui/dom.js";
import { region } from "../ui/region.js";
import { appendFeed } from "./appends.js";
import { proposals } from "./proposals.js";

export function mount(root, { vault, signal }) {
  const head = h("header.toolbar.ruled");
  const commits = h("div.notices");
  const body = h("div.fill");
  let open;
  fill(root, head, commits, body);

  const refreshCommits = region(commits,
    async () => (await vault.get("/activity", { limit: 1 })).uncommitted ?? null,
    (reason) => reason && banner("warning", `A decision was saved, but is not committed yet. ${reason}`, commitButton(vault)),
    () => null);
  refreshCommits();
  vault.onChange(signal, refreshCommits);

  return (route) => {
    const appends = route.lens === "appends";
    if (open?.appends !== appends) {
      open?.lifetime.abort();
      const lifetime = childController(signal);
      open = { appends, lifetime, follow: (appends ? appendFeed : proposals)(body, vault, lifetime.signal) };
      fill(head, h("h1", "Inbox"), segments("Inbox", [
        ["Proposals", vault.href("inbox"), !appends],
        ["Appends", vault.href("inbox", { lens: "appends" }), appends],
      ]));
    }
    open.follow?.(route);
  };
}
