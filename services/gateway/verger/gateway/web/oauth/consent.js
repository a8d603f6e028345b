import { api, errorMessage } from "../api/http.js";
import { signIn } from "../shell/sign-in.js";
import { applyTheme } from "../shell/theme.js";
import { banner, button, choice, disableWhile, group, withCodeSpans } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

const ROUTE = "/api/oauth/consent";
const LOOPBACK = ["127.0.0.1", "[::1]", "localhost"];

const root = document.getElementById("app");
const query = location.search.slice(1);

const describe = (error) => error.details?.error_description ?? errorMessage(error);

function show(title, ...content) {
  const form = h("form", h("img", { src: "/app/icon.svg", alt: "", width: 52, height: 52 }), h("h1", title), content);
  form.addEventListener("submit", (event) => event.preventDefault());
  fill(root, h("main.sign-in.consent", form));
  return form;
}

const showProblem = (problem) => show("This client cannot connect", banner("error", withCodeSpans(problem)));

/** Say in words who receives the access. */
function destination(uri) {
  const { protocol, hostname } = new URL(uri);
  if (LOOPBACK.includes(hostname)) return "A program on this device";
  return protocol === "https:" ? hostname : `The app that opens ${protocol} links`;
}

function ask({ client, publisher, redirectUri, vault, mayPropose, privacy }, person) {
  const notice = h("div");
  const send = (answer) => disableWhile(() =>
    api.post(ROUTE, { query, answer: answer() }).then(
      ({ redirect }) => location.assign(redirect),
      (error) => fill(notice, banner("error", describe(error)))));
  const access = (value, label, hint, checked) => choice(label, { type: "radio", name: "access", value, checked }, hint);
  const form = show(["Connect ", h("bdi", client), "?"],
    h("dl",
      h("dt", "Vault"), h("dd", vault),
      h("dt", "Client"), h("dd", h("bdi", client), h("small", publisher ? `Described by ${publisher}` : "The client chose this name itself.")),
      h("dt", "Returns to"), h("dd", h("strong", destination(redirectUri)), h("small", redirectUri))),
    group("Access",
      access("read", "Read only", "It can search and read the notes that agents may see.", !mayPropose),
      mayPropose && access("propose", "Read and propose", "It can also add lines to a note's Log, and suggest notes and edits for you to review.", true)),
    privacy && h("p.hint", withCodeSpans(privacy)),
    h("p.hint", `You are signed in as ${person}. Go on only if you have just asked this client to connect.`),
    notice,
    h("div.actions",
      button("Deny", { onclick: send(() => "deny") }),
      button("Allow", { kind: "primary", onclick: send(() => form.querySelector(":checked").value) })));
}

/** Ask the question, after a sign-in if nobody who may grant this vault is signed in. */
async function start() {
  for (;;) {
    const { name } = await api.get("/api/session");
    let problem;
    try {
      if (name) return ask(await api.get(ROUTE, { query }), name);
    } catch (error) {
      if (error.status !== 403) throw error;
      problem = `${name} cannot give access to this vault. Sign in as its owner or one of its editors.`;
    }
    await signIn(root, problem);
  }
}

applyTheme();
if (root.textContent) showProblem(root.textContent);
else start().catch((error) => showProblem(describe(error)));
