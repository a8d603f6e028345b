const PREFIX = "verger.draft.";

/** Typed text, kept in this browser until it is saved or discarded. */
export function draft(...names) {
  const key = PREFIX + JSON.stringify(names);
  return {
    read: () => JSON.parse(localStorage.getItem(key)),
    clear: () => localStorage.removeItem(key),
    /** Call `listener` when another tab changes the draft, so that this tab never saves older text over it. */
    follow: (signal, listener) =>
      addEventListener("storage", (event) => event.key === key && listener(JSON.parse(event.newValue)), { signal }),
    /** Store the draft. Returns false if the browser's storage is full. */
    write(value) {
      try {
        localStorage.setItem(key, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}

/** The names of every draft: `[vault, path]` for a note's, `[vault]` for the capture box's, and so on. */
export const allDrafts = () =>
  Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).sort().map((key) => JSON.parse(key.slice(PREFIX.length)));

/** Move the drafts of a renamed vault to its new id. */
export function moveDrafts(oldIds, id) {
  for (const [vault, ...rest] of allDrafts().filter(([vault]) => oldIds.includes(vault))) {
    const [from, to] = [draft(vault, ...rest), draft(id, ...rest)];
    if (!to.read() && to.write(from.read())) from.clear();
  }
}
