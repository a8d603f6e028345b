const TYPES = [
  "fs.changed", "file.written", "resync", "inbox.accepted", "inbox.rejected", "note.refiled",
  "inbox.proposed", "note.merged",
  "vault.committed", "vault.mounted", "vault.unmounted", "vault.updated", "vault.synced",
  "sync.failed", "capture.finished",
];
export const EVERY_VAULT = "all";
const BATCH_MS = 80;
const MAX_RETRY_MS = 5000;

const listeners = new Set();
let writes = 0;

/** Follow the server's events, and tell `onStatus` whether they are arriving. */
export function connect(onStatus) {
  let source, timer;
  let failures = 0;

  function open() {
    clearTimeout(timer);
    source?.close();
    // Browsers allow six connections to a host, so background tabs must not hold one each.
    if (document.hidden) return;
    source = new EventSource("/api/events");
    for (const type of TYPES) {
      source.addEventListener(type, ({ data }) => dispatch({ ...JSON.parse(data), type }));
    }
    source.onopen = () => {
      failures = 0;
      onStatus(true);
      dispatch({ type: "resync", vault: EVERY_VAULT });
    };
    source.onerror = () => {
      source.close();
      if (failures) onStatus(false);
      timer = setTimeout(open, Math.min(250 * 2 ** failures++, MAX_RETRY_MS));
    };
  }

  document.addEventListener("visibilitychange", open);
  addEventListener("online", open);
  open();
}

/** Pass an event to every listener. */
export function dispatch(event) {
  for (const listener of listeners) listener(event);
}

/** Call `handle` with batches of the events that `wanted` picks, one batch at a time. */
export function onEvents(signal, wanted, handle) {
  const batch = [];
  let draining = false;

  async function drain() {
    draining = true;
    try {
      while (batch.length) {
        await new Promise((resolve) => setTimeout(resolve, BATCH_MS));
        if (signal?.aborted) return;
        if (!writes) await handle(batch.splice(0));
      }
    } finally {
      draining = false;
    }
  }

  function listener(event) {
    if (!wanted(event)) return;
    batch.push(event);
    if (!draining) drain();
  }

  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
}

/** Delay events until a write is answered, so that no view reloads a note that the write is moving. */
export async function holdEventsUntil(request) {
  writes++;
  try {
    return await request;
  } finally {
    writes--;
  }
}
