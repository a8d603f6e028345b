import { findVault } from "../api/session.js";
import { connectAgent } from "../tokens/connect.js";
import { button, page } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { importNotes } from "./import.js";
import { privacyPanel } from "./privacy.js";

const setting = (title, text, action, ...content) =>
  h("section.setting", h("header", h("div", h("h2", title), h("p.lead", text)), action), content);

export function mount(root, { vault, signal }) {
  const privacy = privacyPanel(vault);
  vault.onChange(signal, privacy.refresh);
  fill(root, page("Settings", `For ${findVault(vault.id).displayName}.`, null,
    setting("Hidden from agents", ["No agent can find or read these. A note with ", h("code", "private: true"), " is always hidden."], null, privacy.element),
    setting("Agents", "An agent can search, add to a note's Log, and propose notes and edits for you to decide on.",
      button("Connect an agent", { icon: "tokens", onclick: () => connectAgent(vault.id) })),
    setting("Import", "Bring in conversations from ChatGPT or Claude, pages from Notion, or a folder of markdown.",
      button("Import…", { icon: "plus", onclick: () => importNotes(vault) })),
    setting("Name and sync", "Rename this vault, or keep it in step with a git remote or another Verger.",
      button("Open Vaults", { icon: "vaults", href: vault.href("vaults") }))));
}
