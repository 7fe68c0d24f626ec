/** node:crypto is slow to load, so it is fetched only when something is hashed. */
export const sha256 = (data: string | Uint8Array): string =>
  process.getBuiltinModule("node:crypto").createHash("sha256").update(data).digest("hex");
