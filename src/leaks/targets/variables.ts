// The secrets in the environment and in the profile.
import { expandPath, type Variables } from "../../base/host";
import { holdsSecret, secretNamesIn } from "../../policy/detect/classify";
import { ownParts } from "../../policy/detect/secret-parts";
import { isDistinctive } from "../../policy/detect/value-shape";
import type { ProfileContext } from "../../policy/environment";
import { isFoundWhenEscaped } from "../../policy/matcher/spellings";
import { statOf } from "../../system/files";

export interface NamedValue {
  readonly name: string;
  readonly value: string;
}

/** A secret that cannot be searched for, or not in full. */
export interface Unsought {
  readonly name: string;
  readonly reason: string;
}

function reasonIn(value: string): string | undefined {
  const parts = ownParts(value);
  const usable = parts.filter(isDistinctive);
  if (usable.length === 0) return "its value is too short or too common";
  if (usable.length < parts.length) return "the secret inside its value is too short or too common to seek alone";
  return usable.every(isFoundWhenEscaped) ? undefined : "its value is too short to recognise when escaped";
}

export function unsoughtIn({ name, value }: NamedValue): Unsought[] {
  const reason = reasonIn(value);
  return reason ? [{ name, reason }] : [];
}

/** `sources` count as secrets whatever they look like. */
function secretsAmong(variables: Variables, sources: readonly string[] = []): NamedValue[] {
  const names = new Set([...secretNamesIn(variables), ...sources]);
  return [...variables].flatMap(([name, value]) => (names.has(name) ? { name, value } : []));
}

export function secretVariables({ host, profile, exports }: ProfileContext): NamedValue[] {
  const sources = Object.entries(profile.secrets).map(([name, { env }]) => env ?? name);
  return [
    ...secretsAmong(host.env, sources),
    ...secretsAmong(new Map(Object.entries(profile.env))),
    ...secretsAmong(exports?.values ?? new Map()),
  ];
}

/** The profile's secrets whose values are neither among `known` nor in a file. */
export function unfetchedSecrets(context: ProfileContext, known: readonly NamedValue[]): Unsought[] {
  const { host, profile, root, exports } = context;
  const fetched = Object.entries(profile.secrets)
    .filter(([, { file }]) => file === undefined || !statOf(expandPath(host, file, root)))
    .map(([name, { env }]) => env ?? name);
  const exported = [...(exports?.uncachedExports ?? [])].flatMap(([name, it]) => (holdsSecret(it) ? name : []));
  const reason = "only a launch learns its value; put it in this command's environment";
  return [...fetched, ...exported]
    .filter((name) => !known.some((it) => it.name === name))
    .map((name) => ({ name, reason }));
}
