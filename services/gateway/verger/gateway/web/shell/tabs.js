import { isOwner } from "../api/session.js";

/**
 * Every view. A module exports `mount(root, { vault, signal })`, which may return a function to
 * call on each change of route. `daily` tabs sit in a phone's bottom bar; `global` ones need no vault.
 */
const TABS = [
  { id: "notes", label: "Notes", daily: true, load: () => import("../notes/view.js") },
  { id: "inbox", label: "Inbox", daily: true, load: () => import("../inbox/view.js") },
  { id: "capture", label: "Capture", daily: true, owner: true, load: () => import("../capture/view.js") },
  { id: "graph", label: "Graph", daily: true, load: () => import("../graph/view.js") },
  { id: "activity", label: "Activity", load: () => import("../activity/view.js") },
  { id: "runs", label: "Runs", owner: true, load: () => import("../capture/runs.js") },
  { id: "doctor", label: "Doctor", load: () => import("../vaults/doctor.js") },
  { id: "vaults", label: "Vaults", global: true, load: () => import("../vaults/view.js") },
  { id: "tokens", label: "Tokens", global: true, owner: true, load: () => import("../tokens/view.js") },
];

export const tabs = () => TABS.filter((tab) => isOwner() || !tab.owner);
