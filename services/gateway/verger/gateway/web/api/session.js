/** Who is signed in, and the vaults that they can reach. */
export const session = { name: "", role: null, vaults: [] };

export const isOwner = () => session.role === "owner";

/** Whether the user may change notes and decide on proposals. */
export const canWrite = () => isOwner() || session.role === "editor";

/** The vaults that hold notes of their own, rather than redirecting to another. */
export const ownVaults = () => session.vaults.filter((info) => !info.aliasOf);

/** The vault that an id means, after any redirects. */
export function findVault(id) {
  const vaults = ownVaults();
  const direct = vaults.find((info) => info.id === id || info.redirects.includes(id));
  const next = session.vaults.find((info) => info.id === id)?.aliasOf;
  return direct ?? (next ? findVault(next) : undefined);
}
