import type { Variables } from "../../base/host";
import { classifyAll, holdsSecret, secretParts } from "./classify";
import { findUrlSecrets } from "./embedded";
import { findTokens } from "./tokens";
import { isDistinctive } from "./value-shape";

export function maskValues(text: string, secrets: readonly string[]): string {
  const longestFirst = secrets.filter(Boolean).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((masked, secret) => masked.replaceAll(secret, "[secret]"), text);
}

/** For text that repeats what a user typed: `explain $GH_TOKEN` is an easy slip. */
export function maskerFor(env: Variables): (text: string) => string {
  const known = [...classifyAll(env)]
    .filter(([, classification]) => holdsSecret(classification))
    .flatMap(([name]) => secretParts(env.get(name) ?? ""))
    .filter(isDistinctive);
  return (text) => maskValues(text, [...known, ...findTokens(text), ...findUrlSecrets(text).filter(isDistinctive)]);
}
