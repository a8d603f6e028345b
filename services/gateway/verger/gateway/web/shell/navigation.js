import { loadModule } from "../api/http.js";
import { canWrite, isOwner, ownVaults, session } from "../api/session.js";
import { button, iconButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { nameOf } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { COMMAND } from "../ui/keys.js";
import { withMenu } from "../ui/menu.js";
import { href, route } from "../ui/route.js";
import { showSignInLink, signOut } from "./sign-in.js";
import { tabs } from "./tabs.js";
import { themeItems } from "./theme.js";

/** Open the form for a new vault, which most visits never need to load. */
export const newVault = async (...options) => (await loadModule(import("../vaults/new-vault.js"))).newVault(...options);

/** The menu entries that switch to another vault, or make one. */
export const vaultItems = (tab, current) => [
  "Vaults",
  ...ownVaults().map(({ id, displayName }) => ({
    label: displayName,
    href: href({ tab, vault: id }),
    current: id === current,
  })),
  ...(isOwner() ? ["-", { label: "+ New vault…", run: () => newVault(tab) }] : []),
];

/** The sidebar, which on a phone parts into a top bar and a bottom bar. */
export function navigation(findNote) {
  let place = {};
  const address = (tab) => href({ tab: tab.id, vault: place.info?.id });
  const name = h("span");
  const badge = h("span.badge");
  const links = new Map(tabs().map((tab) => [tab,
    h(tab.daily ? "a.daily" : "a", icon(tab.id), h("span", tab.label), tab.id === "inbox" && badge)]));
  const section = (title, wanted) => [title && h("p", title), tabs().filter(wanted).map((tab) => links.get(tab))];

  const switcher = withMenu(
    h("button.switcher", { title: "Switch vault" }, h("img", { src: "/app/icon.svg", alt: "" }), name, icon("down")),
    () => vaultItems(place.tab.global ? "home" : place.tab.id, place.info?.id));
  const find = button("Go to note", { icon: "search", key: `${COMMAND}K`, "aria-label": "Go to note", onclick: findNote });
  const leave = { label: "Sign out", icon: "leave", run: signOut };
  const link = { label: "Sign in on another device", icon: "phone", run: showSignInLink };
  const more = withMenu(h("button.more", icon("more"), h("span", "More")), () => [
    ...tabs().filter((tab) => !tab.daily).map((tab) => ({ label: tab.label, icon: tab.id, href: address(tab) })),
    "-", "Appearance", ...themeItems(), "-", canWrite() && link, leave,
  ]);

  return {
    element: h("aside.sidebar",
      h("header", switcher, find),
      h("nav", { "aria-label": "Main" },
        section(null, (tab) => tab.daily),
        section("Vault", (tab) => !tab.daily && !tab.global),
        section("Server", (tab) => tab.global),
        more),
      h("footer",
        h("span", session.name === session.role ? session.name : `${session.name} · ${session.role}`),
        canWrite() && iconButton(link.icon, link.label, { onclick: link.run }),
        withMenu(iconButton("theme", "Appearance"), themeItems),
        iconButton(leave.icon, leave.label, { onclick: leave.run }))),

    update(tab, info) {
      place = { tab, info };
      fill(name, info?.displayName ?? "Verger");
      fill(badge, info?.inboxCount && String(info.inboxCount));
      find.disabled = !info?.ready;
      more.classList.toggle("current", !tab.daily);
      for (const [other, anchor] of links) {
        anchor.href = address(other);
        anchor.ariaCurrent = other === tab ? "page" : null;
      }
      const waiting = info?.inboxCount ? `(${info.inboxCount}) ` : "";
      document.title = waiting + [nameOf(route().note ?? ""), tab.label, info?.displayName, "Verger"].filter(Boolean).join(" · ");
    },
  };
}
