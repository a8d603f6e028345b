// When the server cannot be reached, opens a page that keeps captured text until it can.
// Nothing else is cached: no note is stored here, and the app itself always comes from the server.
const CACHE = "verger-offline";
// The page is served under this prefix, so that its relative imports also come from the cache.
const PREFIX = "/offline/";
const FILES = [
  "offline.html", "icon.svg", "css/base.css", "css/controls.css", "css/pages.css", "api/http.js",
  "capture/offline.js", "capture/outbox.js", "capture/shared.js", "editor/drafts.js", "shell/theme.js",
  "ui/controls.js", "ui/dom.js", "ui/icons.js", "ui/toast.js",
];

const refresh = async () => (await caches.open(CACHE)).addAll(FILES.map((file) => `/app/${file}`));

/** A copy without the cached URL, against which a module's imports would otherwise resolve. */
async function cached(file) {
  const response = await caches.match(`/app/${file}`);
  return response ? new Response(response.body, response) : Response.error();
}

async function pageOrFallback(request) {
  const response = await fetch(request).catch(() => null);
  // A proxy answers 502 or above while the server is down.
  return response && response.status < 502 ? response : cached("offline.html");
}

addEventListener("install", (event) => {
  // Where the browser can, the app's own requests skip this worker altogether.
  event.addRoutes?.(["/api/*", "/app/*"].map((urlPattern) => ({ condition: { urlPattern }, source: "network" })));
  event.waitUntil(refresh().then(() => self.skipWaiting()));
});
addEventListener("message", (event) => event.waitUntil(refresh().catch(() => null)));
addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (pathname.startsWith(PREFIX)) event.respondWith(cached(pathname.slice(PREFIX.length)));
  else if (pathname === "/" && event.request.mode === "navigate") event.respondWith(pageOrFallback(event.request));
});
