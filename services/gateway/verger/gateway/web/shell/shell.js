import { connect, onEvents } from "../api/events.js";
import { api, loadModule } from "../api/http.js";
import { findVault, isOwner, ownVaults, session } from "../api/session.js";
import { Vault, vaultUrl } from "../api/vault.js";
import { sendWaiting } from "../capture/outbox.js";
import { moveDrafts } from "../editor/drafts.js";
import { button, empty } from "../ui/controls.js";
import { debounce, fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { isCommand } from "../ui/keys.js";
import { pickNote } from "../ui/pick-note.js";
import { failure } from "../ui/region.js";
import { go, onRoute, route } from "../ui/route.js";
import { navigation, newVault } from "./navigation.js";
import { notices, showConnection, warnOnce } from "./notices.js";
import { tabOf } from "./tabs.js";

const LAST_VAULT = "verger.vault";
const POLL_MS = 1000;
const OUTBOX_MS = 30_000;

const main = h("main", { tabindex: -1 });
const pollSoon = debounce(() => refresh(), POLL_MS);
let sidebar;
let vault;
let view;

export function startShell(root) {
  sidebar = navigation(findNote);
  const skip = h("button.button.skip", { onclick: () => main.focus() }, "Skip to the content");
  fill(root, skip, h("div.shell", sidebar.element, h("div.stage", notices, main)));
  onRoute(show);
  onEvents(null, () => true, refresh);
  addEventListener("keydown", (event) => {
    if (!isCommand(event, "k") || event.defaultPrevented) return;
    event.preventDefault();
    if (!document.querySelector("dialog[open]")) findNote();
  });
  // A view that is shown before the stream opens has to load again, in case it missed an event.
  connect(connected);
  refresh();
  setInterval(sendWaiting, OUTBOX_MS);
}

function connected(yes) {
  showConnection(yes);
  // A stream that is refused looks like one that is cut. Any other request tells them apart.
  if (yes) sendWaiting();
  else refresh();
}

async function findNote() {
  const from = vault;
  const note = from && (await pickNote(from, "Go to a note"));
  if (note) from.go("notes", { note });
}

async function refresh(events = []) {
  try {
    session.vaults = await api.get("/api/vaults");
    if (vault && findVault(vault.id)?.ready && events.some(mayChangeSchema)) await reloadSchema();
  } catch (error) {
    if (!view) fill(main, failure(error, () => refresh()));
    if (error.status) pollSoon();
    return;
  }
  await show();
}

const mayChangeSchema = ({ type, changes }) => type === "resync" || changes?.some(({ path }) => path === "vault.json");

async function reloadSchema() {
  const current = vault;
  const schema = await current.get("/schema");
  if (vault !== current || JSON.stringify(schema) === JSON.stringify(current.schema)) return;
  vault = undefined;
  leave();
}

function leave() {
  view?.lifetime.abort();
  view = undefined;
}

async function show() {
  const { vault: asked } = route();
  const tab = tabOf(route());
  const usual = findVault(localStorage.getItem(LAST_VAULT)) ?? ownVaults().find(({ ready }) => ready) ?? ownVaults()[0];
  const info = findVault(asked) ?? (asked && !tab.global ? undefined : usual);
  sidebar.update(tab, info ?? usual);
  if (info) localStorage.setItem(LAST_VAULT, info.id);
  if (info && !tab.global && asked !== info.id) return go({ tab: tab.id, ...route(), vault: info.id }, { replace: true });
  if (info && (!info.ready || (info.embedded ?? 1) < 1)) pollSoon();
  if (info?.ready) info.warnings.forEach(warnOnce);

  const key = tab.global ? tab.id : `${tab.id}/${info?.id}`;
  if (view?.key === key) return view.follow?.(route());
  leave();
  if (tab.global || info?.ready) return mount(key, tab, info);
  fill(main, info ? notReady(info) : noVault(asked));
}

async function mount(key, tab, info) {
  const lifetime = new AbortController();
  const mine = { key, lifetime };
  view = mine;
  try {
    const [module, opened] = await Promise.all([loadModule(tab.load()), info?.ready ? open(info.id) : undefined]);
    if (view !== mine) return;
    vault = opened;
    if (info) moveDrafts(info.redirects, info.id);
    mine.follow = module.mount(main, { vault, signal: lifetime.signal });
    mine.follow?.(route());
  } catch (error) {
    if (view !== mine) return;
    leave();
    fill(main, failure(error, show));
  }
}

const open = async (id) => (vault?.id === id ? vault : new Vault(id, await api.get(`${vaultUrl(id)}/schema`)));

function notReady({ displayName, indexing, warnings }) {
  if (warnings.length && !indexing) return empty("warning", `${displayName} is unavailable`, warnings.join(" "));
  const text = indexing ? `${indexing.done} of ${count(indexing.total, "note")} read.` : "It opens as soon as it is searchable.";
  return empty("vaults", `Indexing ${displayName}`, text, h("progress", { max: indexing?.total, value: indexing?.done }));
}

function noVault(asked) {
  if (ownVaults().length) {
    return empty("vaults", "No such vault", `Nothing is mounted as “${asked}”.`, button("See all vaults", { href: "/?tab=vaults" }));
  }
  if (!isOwner()) return empty("vaults", "No vault yet", "Your token reaches no vault. Ask the owner of this server for another.");
  return empty("vaults", "No vault yet",
    "A vault is a folder of markdown notes. Choose a folder, check what agents may see in it, then connect an agent.",
    button("Use my notes", { kind: "primary", icon: "folder", onclick: () => newVault("home", { existing: true }) }),
    button("+ New vault…", { onclick: () => newVault("home") }));
}
