// What the grants have in common.
import { getVariable } from "../../../base/host";
import { Secret } from "../../../base/secret";
import { WITHHELD } from "../../../policy/detect/redact";
import type { EnvEdit } from "../../../policy/env-builder";
import { sourceOf } from "../../../policy/profile";
import type { GitEntry } from "../../../system/git";
import type { BoundSecret } from "../../bound-secret";
import type { Contribution } from "../../contribution";
import { agentContext, type LaunchFacts } from "../../facts";
import type { Draft } from "../../protection";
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

export const placeholderFor = ({ nonce }: GrantInput, label: string): string =>
  `envgate_${label}_${nonce ?? "pending"}`;

/**
 * The guard's copy of a .bashrc or an .npmrc has a filler where the token was, and that can replace the placeholder.
 * So the filler works as one too. It need not be unguessable, since the proxy has a password.
 */
export const asFiller = ({ facts }: GrantInput, secrets: readonly BoundSecret[]): BoundSecret[] =>
  facts.profile.traits.isGuarded ? secrets.map((secret) => ({ ...secret, placeholder: WITHHELD })) : [];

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
