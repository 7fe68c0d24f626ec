import { readHead } from "./files";

/** Reads the kernel's generator directly on Linux, because loading node:crypto costs a launch milliseconds. */
export function randomHex(bytes: number): string {
  const direct = process.platform === "linux" ? readHead("/dev/urandom", bytes) : undefined;
  return (direct?.length === bytes ? direct : process.getBuiltinModule("node:crypto").randomBytes(bytes)).toString(
    "hex",
  );
}
