// The profile's secrets that have `hosts`.
import { UserError } from "../../../base/errors";
import { sameName } from "../../../base/host";
import type { EnvEdit } from "../../../policy/env-builder";
import { sourceOf } from "../../../policy/profile";
import { type GrantInput, type GrantPlan, placeholderFor, variableSecret } from "./grant";

export function planSecrets(input: GrantInput): GrantPlan[] {
  const { host, profile } = input.facts;
  return Object.entries(profile.secrets).flatMap(([name, source], number) => {
    const { hosts: written, env: from } = source;
    if (!written) return [];
    const hosts = written.map((it) => it.toLowerCase().replace(/:443$/, ""));
    const value = variableSecret(input, name);
    const placeholder = placeholderFor(input, `secret${number}`, value);
    const origin = { rule: "grant", source: sourceOf(profile, `secrets.${name}`) } as const;
    const env: EnvEdit[] = [{ name, value: placeholder, reason: "a placeholder for its hosts", ...origin }];
    if (from && !Object.keys(profile.secrets).some((other) => sameName(host, other, from))) {
      env.push({ name: from, value: undefined, reason: `${name} stands in for it`, ...origin });
    }
    const isBrokered = input.earlier.env.decision(name)?.action === "broker";
    return {
      name,
      summary: "a placeholder, which becomes the secret in a request's header",
      briefLine: `${name} is a placeholder that works in a header of HTTPS requests to ${hosts.join(", ")}.`,
      boundSecrets: [{ name, hosts, placeholder, value, isForAnyHeader: true, source: source.command && source }],
      access: { hosts },
      env,
      refusals: isBrokered
        ? [new UserError(`${origin.source} has hosts, but the broker holds that key already.`, "Take hosts out.")]
        : [],
    };
  });
}
