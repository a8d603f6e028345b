const PREFIX = "verger.draft.";

/** Typed text, kept in this browser until it is saved or discarded. */
export function draft(...names) {
  const key = PREFIX + JSON.stringify(names);
  return {
    read: () => JSON.parse(localStorage.getItem(key)),
    clear: () => localStorage.removeItem(key),
    /** Whether it could be kept: the browser's store may be full. */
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

export const draftKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
