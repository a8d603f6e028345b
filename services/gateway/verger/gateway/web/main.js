import { api, ApiError } from "./api/http.js";
import { session } from "./api/session.js";
import { takeSharedText } from "./capture/shared.js";
import { startShell } from "./shell/shell.js";
import { redeemLink, signIn } from "./shell/sign-in.js";
import { applyTheme } from "./shell/theme.js";
import { fill } from "./ui/dom.js";
import { failure } from "./ui/region.js";
import { toast } from "./ui/toast.js";

const root = document.getElementById("app");

// Show any API error that no form has caught.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  toast(event.reason.message, { tone: "error" });
});
addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());

async function start() {
  takeSharedText();
  const problem = await redeemLink();
  Object.assign(session, await api.get("/api/session"));
  if (!session.role) {
    await signIn(root, problem);
    Object.assign(session, await api.get("/api/session"));
  }
  startShell(root);
  // Service workers need HTTPS or localhost. The delay leaves the network to the first view.
  setTimeout(installOfflinePage, 1500);
}

async function installOfflinePage() {
  const registration = await navigator.serviceWorker?.register("/app/service-worker.js", { scope: "/" }).catch(() => null);
  registration?.active?.postMessage("refresh");
}

applyTheme();
start().catch((error) => fill(root, failure(error, () => location.reload())));
