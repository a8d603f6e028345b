import { query } from "../api/http.js";

/** Where the user is. All of it lives in the query string, so every view has a link. */
export const route = () => Object.fromEntries(new URLSearchParams(location.search));

export const href = (params) => `/${query(params)}`;

export function go(params, { replace = false } = {}) {
  const url = href(params);
  const stays = replace || url === location.pathname + location.search;
  history[stays ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new Event("routed"));
}

export function onRoute(listener) {
  addEventListener("routed", listener);
  addEventListener("popstate", () => {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    listener();
  });
  document.addEventListener("click", followLink);
}

function followLink(event) {
  const link = event.target.closest("a[href]");
  const modified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (!link || modified || event.defaultPrevented) return;
  if (link.origin !== location.origin || link.pathname !== "/") return;
  event.preventDefault();
  link.closest("dialog")?.close();
  go(Object.fromEntries(new URLSearchParams(link.search)));
}
