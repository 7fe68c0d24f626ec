// What the grants have in common.

import { getVariable } from "../../../base/host";
import { Secret } from "../../../base/secret";
import { WITHHELD } from "../../../policy/detect/redact";
import type { EnvEdit } from "../../../policy/env-builder";
import { sourceOf } from "../../../policy/profile";
import type { GitEntry, GitSetting } from "../../../system/git";
import type { Contribution } from "../../contribution";
import { agentContext, type LaunchFacts } from "../../facts";
import type { Draft } from "../../protection";
import { shapedLike } from "./placeholder";
import type { GrantName } from "./settings";

/** One grant's part of the plan. */
export interface GrantPlan
  extends Pick<Contribution<never>, "env" | "files" | "access" | "boundSecrets" | "warnings" | "refusals"> {
  readonly name: string;
  /** For `explain`. */
  readonly summary: string;
  readonly briefLine: string;
  readonly gitSettings?: readonly GitEntry[];
}

export interface GrantInput {
  readonly facts: LaunchFacts;
  readonly earlier: Draft;
  /** Random for each launch. Undefined in the first draft. */
  readonly nonce: string | undefined;
}

/** In the shape of `token`, if that has one. */
export function placeholderFor({ facts, nonce }: GrantInput, label: string, token: Secret | undefined): string {
  const digest = (seed: string): string => facts.sha256(`${nonce} ${label} ${seed}`);
  const shaped = nonce && token && shapedLike(token.reveal().trim(), digest);
  return shaped || `envgate_${label}_${nonce ? digest("").slice(0, 40) : "pending"}`;
}

/** GitHub Packages takes GitHub's own token, so two grants can set one variable, and must agree. */
export function githubPlaceholder(input: GrantInput): string {
  const name = ["GH_TOKEN", "GITHUB_TOKEN"].find((it) => hasVariable(input.facts, it));
  const asGhSaves = new Secret(`gho_${"Aa1".repeat(12)}`);
  return placeholderFor(input, "github", name ? variableSecret(input, name) : asGhSaves);
}

export const lastOf = (settings: readonly GitSetting[], key: string): GitSetting | undefined =>
  settings.findLast((it) => it.key === key);

export function grantEdit({ facts }: GrantInput, grant: GrantName, name: string, value: string | undefined): EnvEdit {
  const reason = value === undefined ? `the ${grant} grant stands in for it` : `the ${grant} grant sets it`;
  return { name, value, rule: "grant", reason, source: sourceOf(facts.profile, `grants.${grant}`) };
}

/** A variable of the user's or the profile's, unless it is blank. A confined agent cannot have chosen it. */
export function userVariable(facts: LaunchFacts, name: string): string | undefined {
  const value = getVariable(agentContext(facts).host, name)?.trim();
  return value && value !== WITHHELD ? value : undefined;
}

export const hasVariable = (facts: LaunchFacts, name: string): boolean =>
  Object.hasOwn(facts.profile.secrets, name) || userVariable(facts, name) !== undefined;

/** Undefined in the first draft. The policy has put each of the profile's secrets in the environment. */
export function variableSecret({ facts, earlier, nonce }: GrantInput, name: string): Secret | undefined {
  if (nonce === undefined) return undefined;
  const value = Object.hasOwn(facts.profile.secrets, name) ? earlier.env.value(name) : userVariable(facts, name);
  return value === undefined ? earlier.env.heldValue(name) : new Secret(value);
}
