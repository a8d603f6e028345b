import { canWrite, isOwner } from "../api/session.js";

/**
 * Every view. A module exports `mount(root, { vault, signal })`, which may return a function to
 * call on each change of route. `daily` tabs sit in a phone's bottom bar; `global` ones need no vault.
 */
const TABS = [
  { id: "home", label: "Home", daily: true, load: () => import("../home/view.js") },
  { id: "notes", label: "Notes", daily: true, load: () => import("../notes/view.js") },
  { id: "inbox", label: "Inbox", daily: true, load: () => import("../inbox/view.js") },
  { id: "capture", label: "Capture", daily: true, allowed: canWrite, load: () => import("../capture/view.js") },
  { id: "graph", label: "Graph", load: () => import("../graph/view.js") },
  { id: "activity", label: "Activity", load: () => import("../activity/view.js") },
  { id: "runs", label: "Runs", allowed: canWrite, load: () => import("../capture/runs.js") },
  { id: "doctor", label: "Doctor", load: () => import("../vaults/doctor.js") },
  { id: "settings", label: "Settings", allowed: isOwner, load: () => import("../vaults/settings.js") },
  { id: "vaults", label: "Vaults", global: true, load: () => import("../vaults/view.js") },
  { id: "tokens", label: "Tokens", global: true, allowed: isOwner, load: () => import("../tokens/view.js") },
];

export const tabs = () => TABS.filter((tab) => tab.allowed?.() ?? true);

/** The tab that a route means. A link to a note or a search need not name one. */
export function tabOf({ tab, note, q, type, folder, tag }) {
  const id = tab ?? (note || q || type || folder || tag ? "notes" : "home");
  return tabs().find((each) => each.id === id) ?? tabs()[0];
}
