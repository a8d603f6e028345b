import { h } from "./dom.js";
import { icon } from "./icons.js";

const MARGIN = 8;

/**
 * Make a button open a menu. `items()` gives headings as strings, `"-"` for a rule, and entries as
 * `{ label, icon, href | run, current, depth, phone }`.
 */
export function withMenu(opener, items) {
  opener.setAttribute("aria-haspopup", "menu");
  opener.addEventListener("click", () => {
    const menu = h("div.menu",
      {
        popover: "auto",
        role: "menu",
        ontoggle: ({ newState }) => newState === "closed" && menu.remove(),
        onkeydown: (event) => moveFocus(menu, event),
      },
      items().filter(Boolean).map(entry));
    // Closing returns the focus to the opener, so it comes before an entry's action, which may move it.
    menu.addEventListener("click", ({ target }) => target.closest("[role=menuitem]") && menu.hidePopover(), { capture: true });
    document.body.append(menu);
    menu.showPopover();
    place(menu, opener.getBoundingClientRect());
    menu.querySelector("[role=menuitem]").focus();
  });
  return opener;
}

function entry(item) {
  if (item === "-") return h("hr");
  if (typeof item === "string") return h("p", item);
  return h(item.href ? "a" : "button",
    { role: "menuitem", href: item.href, onclick: item.run, "aria-current": item.current || null, "data-phone": item.phone },
    item.icon && icon(item.icon),
    h("span", { style: { paddingLeft: `${item.depth ?? 0}em` } }, item.label),
    item.current && icon("check"));
}

function place(menu, anchor) {
  const { offsetWidth: width, offsetHeight: height } = menu;
  const left = anchor.left + width > innerWidth - MARGIN ? anchor.right - width : anchor.left;
  const top = anchor.bottom + height > innerHeight - MARGIN ? anchor.top - height - 4 : anchor.bottom + 4;
  menu.style.setProperty("--left", `${Math.max(MARGIN, left)}px`);
  menu.style.setProperty("--top", `${Math.max(MARGIN, top)}px`);
}

function moveFocus(menu, event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Tab") menu.hidePopover();
  if (!step) return;
  event.preventDefault();
  const entries = [...menu.querySelectorAll("[role=menuitem]")].filter((element) => element.checkVisibility());
  entries.at((entries.indexOf(document.activeElement) + step) % entries.length).focus();
}
