import { sha256 as portable } from "@noble/hashes/sha2.js";

/** Loading node:crypto costs a launch as much as hashing this many bytes in JavaScript, and most launches hash less. */
let portableBudget = 8192;

export function sha256(data: string | Uint8Array): string {
  portableBudget -= data.length;
  if (portableBudget < 0) return process.getBuiltinModule("node:crypto").hash("sha256", data);
  return Buffer.from(portable(typeof data === "string" ? Buffer.from(data) : data)).toString("hex");
}
