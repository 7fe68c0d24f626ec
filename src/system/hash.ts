/** node:crypto is slow to load, so it is fetched only when something is hashed. */
export const sha256 = (data: string | Uint8Array): string =>
  process.getBuiltinModule("node:crypto").hash("sha256", data);
