// What the user has allowed, as settings that are added to the effective profile.
import type { Layer, Profile } from "../policy/profile";
import { realPathOf } from "../system/files";
import type { Allowance } from "./store";

export const ALLOW_SOURCE = "envgate allow";

/** `profile` is the one without them. */
export function allowedLayer(allowances: readonly Allowance[], profile: Profile): Layer {
  // A path that is gone must not stop a launch, and one that has become a link could lead anywhere.
  const usable = allowances.filter(({ kind, value }) => kind !== "path" || realPathOf(value) === value);
  function valuesOf(kind: Allowance["kind"], isWritable = false): string[] | undefined {
    const entries = usable.filter((it) => it.kind === kind && Boolean(it.isWritable) === isWritable);
    return entries.length > 0 ? entries.map(({ value }) => value) : undefined;
  }
  // Naming a host in a profile turns the allowlist on, and allowing one must not.
  const network = profile.traits.hasAllowlist && { allow: valuesOf("host"), ports: valuesOf("port")?.map(Number) };
  const settings = {
    pass: valuesOf("variable"),
    grants: valuesOf("grant"),
    sandbox: { read: valuesOf("path"), write: valuesOf("path", true) },
    network: network || undefined,
  };
  return { settings, source: () => ALLOW_SOURCE };
}
