let collect: ((options: { type: "minor" }) => void) | undefined;

/**
 * Frees the buffers that unpacking has finished with. Their bytes lie outside V8's heap, so by itself it lets some
 * 64 MiB of them pile up. Node gives the collector only to a context that is made while this flag is on.
 */
export function collectGarbage(): void {
  if (!collect) {
    const { setFlagsFromString } = process.getBuiltinModule("node:v8");
    setFlagsFromString("--expose-gc");
    collect = process.getBuiltinModule("node:vm").runInNewContext("globalThis.gc");
    setFlagsFromString("--no-expose-gc");
  }
  collect?.({ type: "minor" });
}
