import { api, errorMessage } from "../api/http.js";
import { allDrafts, draft } from "../editor/drafts.js";
import { banner, button, field, input } from "../ui/controls.js";
import { copyable } from "../ui/copyable.js";
import { formDialog, infoDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";

/** Use the one-time code in the address, if there is one. Returns why it failed, if it did. */
export async function redeemLink() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return undefined;
  history.replaceState(null, "", location.pathname + location.search);
  return api.post("/api/session", { code }).then(() => undefined, errorMessage);
}

export function signIn(root, problem) {
  const token = input({ type: "password", autocomplete: "current-password", required: true });
  const notice = h("div", problem && banner("error", problem));
  const form = h("form",
    h("img", { src: "/app/icon.svg", alt: "", width: 52, height: 52 }),
    h("h1", "Verger"),
    h("p.lead", "Agents propose, you decide."),
    field("Token", token, ["On the server, ", h("code", "verger token show"), " prints it. Under compose, put ", h("code", "docker compose exec gateway"), " before that."]),
    notice,
    button("Sign in", { kind: "primary", type: "submit" }));
  fill(root, h("main.sign-in", form));
  token.focus();
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      api.post("/api/session", { token: token.value.trim() })
        .then(resolve, (error) => fill(notice, banner("error", errorMessage(error))));
    });
  });
}

export async function showSignInLink() {
  const { code } = await api.post("/api/session/link");
  infoDialog("Sign in on another device",
    h("p.lead", "This link signs one browser in as you. It works once, and soon expires."),
    copyable("Link", `${location.origin}/#code=${code}`));
}

export function signOut() {
  const drafts = allDrafts();
  async function submit() {
    await api.delete("/api/session");
    for (const names of drafts) draft(...names).clear();
    location.assign("/");
  }
  if (!drafts.length) return submit();
  return formDialog({
    title: "Sign out?",
    lead: `This browser holds ${count(drafts.length, "unsaved draft")}, which signing out removes.`,
    action: "Discard and sign out",
    danger: true,
    submit,
  });
}
