import { UserError } from "../../../base/errors";
import type { BoundSecret } from "../../bound-secret";
import { type HostPattern, parsePattern } from "./host-pattern";

export interface Binding {
  readonly secret: BoundSecret;
  readonly hosts: readonly HostPattern[];
}

export function bindingOf(secret: BoundSecret): Binding {
  const patterns = secret.hosts.flatMap((host) => parsePattern(host) ?? []);
  return { secret, hosts: patterns.map((it) => ({ ...it, port: it.port ?? 443 })) };
}

export function bindingRefusals(bindings: readonly Binding[]): UserError[] {
  const malformed = bindings.filter(({ secret, hosts }) => hosts.length < secret.hosts.length);
  const remedy = "Write host or *.host, with or without :port.";
  return malformed.map(({ secret }) => new UserError(`${secret.name} is bound to a malformed host.`, remedy));
}
