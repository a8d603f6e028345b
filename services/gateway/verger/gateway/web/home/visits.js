// A longer break than this starts a new visit.
const BREAK_MS = 30 * 60_000;

/** Remembers the newest write that this browser has shown, so that the next visit can start from it. */
export function visit(vault) {
  const key = `verger.visit.${vault.id}`;
  const read = (storage) => JSON.parse(storage.getItem(key));
  return {
    /** Record the id of the newest write, and return the id at which the last visit ended. */
    record(newest) {
      const current = read(sessionStorage);
      const since = current && Date.now() - current.time < BREAK_MS ? current.since : (read(localStorage) ?? 0);
      sessionStorage.setItem(key, JSON.stringify({ since, time: Date.now() }));
      localStorage.setItem(key, newest);
      // A vault that was made again under the same id counts from the start.
      return since > newest ? 0 : since;
    },
  };
}
