// Where the secrets to mask come from. The project is not searched here.
import { AGENTS } from "../../../agents";
import { expandPath, getVariable } from "../../../base/host";
import { Secret } from "../../../base/secret";
import type { InventoryFacts } from "../../../credentials/inventory";
import { variableFiles } from "../../../credentials/variable-files";
import { isHandedOver } from "../../../policy/decision";
import { holdsSecret } from "../../../policy/detect/classify";
import type { EnvView } from "../../../policy/env-builder";
import { secretSources } from "../../../policy/profile";
import { realPathOf } from "../../../system/files";
import { agentContext, type LaunchFacts } from "../../facts";
import type { Draft } from "../../protection";

export interface MaskPlan extends InventoryFacts {
  /** The folder that is searched for credential files. */
  readonly project: string;
  /** A name can come more than once, as when the profile replaces an inherited value. */
  readonly variables: readonly (readonly [name: string, value: Secret])[];
  /** Files that may hold secrets, besides those of the inventory. */
  readonly files: readonly string[];
  /** Files whose whole text is a secret. */
  readonly secretFiles: readonly string[];
  readonly isConfined: boolean;
}

function secretVariables({ host, exports }: LaunchFacts, env: EnvView): MaskPlan["variables"] {
  return env.decisions().flatMap((decision) => {
    const { name } = decision;
    if (!holdsSecret(decision)) return [];
    const given = isHandedOver(decision) ? env.value(name) : env.heldValue(name)?.reveal();
    const values = new Set([given, exports?.values.get(name), getVariable(host, name)]);
    return [...values].flatMap((value) => (value ? [[name, new Secret(value)] as const] : []));
  });
}

export function planMask(facts: LaunchFacts, { env, boundSecrets }: Draft): MaskPlan {
  const { host, profile, root } = facts;
  const context = agentContext(facts);
  const expand = (path: string): string => expandPath(host, path, root);
  const named = variableFiles(host);
  return {
    host,
    places: facts.places,
    self: facts.self,
    project: realPathOf(facts.repository ?? root) ?? root,
    variables: [
      ...secretVariables(facts, env),
      ...boundSecrets.flatMap(({ name, value }) => (value ? [[name, value] as const] : [])),
      ...named.flatMap(({ variable, secrets }) => secrets.map(({ value }) => [variable, new Secret(value)] as const)),
    ],
    // What init_script exports comes from the files that it watches, and a cached snapshot holds no credential.
    files: [
      ...AGENTS.flatMap((agent) => agent.signInFiles?.(context) ?? []),
      ...profile.watch.map(expand),
      ...named.map(({ path }) => path),
    ],
    secretFiles: secretSources(profile).flatMap(({ file }) => (file === undefined ? [] : expand(file))),
    isConfined: profile.traits.isConfined,
  };
}
