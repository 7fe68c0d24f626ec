// The environments of the programs that envgate itself runs. The policy makes them, as it makes a command's.
import { AGENT_HOME_VARIABLES } from "../agents";
import { type Host, sameName } from "../base/host";
import { isAllowlisted } from "../policy/allowlist";
import type { SettingsPatch } from "../policy/core-settings";
import type { ChildEnv, EnvBuilder } from "../policy/env-builder";
import { buildEnv, type ProfileContext } from "../policy/environment";
import { BUILT_IN, mergeProfile, secretSources } from "../policy/profile";
import { RuleEngine } from "../policy/rule-engine";

function builderFor(host: Host, name: string, settings: SettingsPatch, root = host.cwd): EnvBuilder {
  const profile = mergeProfile({ name }, [{ settings, source: () => BUILT_IN }]);
  const rules = new RuleEngine(host, profile, { homeVariables: AGENT_HOME_VARIABLES });
  return buildEnv(rules, { host, profile, root });
}

/** For envgate's own helpers, or with `permissive` for programs that the user names and that need their sign-ins. */
export function helperEnv(host: Host, kind: "allowlist" | "permissive", env: Record<string, string> = {}): ChildEnv {
  return builderFor(host, kind === "allowlist" ? "delegated" : "permissive", { env }).toEnv();
}

/** These differ from one terminal to the next, and a cached result must not depend on them. */
const PER_TERMINAL =
  /^(PWD|SHLVL|TERM\w*|COLOR\w+|\w+_COLOR|COLUMNS|LINES|\w*DISPLAY|XAUTHORITY|DBUS_\w+|XDG_(SESSION|CURRENT|RUNTIME)_\w+|WSL_INTEROP|ENVGATE_\w+)$/;

/** What `init_script` starts from: the allowlist and the profile's `env`, with no credential. */
export function scriptEnv({ host, profile, root }: ProfileContext): EnvBuilder {
  const { env, path_prepend, drop } = profile;
  const builder = builderFor(host, "delegated", { env, path_prepend, drop }, root);
  const sources = secretSources(profile).flatMap((source) => source.env ?? []);
  for (const { name, action, class: variableClass } of builder.decisions()) {
    const isSecret = variableClass !== "plain" || sources.some((source) => sameName(host, source, name));
    const isPerTerminal = action === "keep" && PER_TERMINAL.test(name);
    if (isSecret || isPerTerminal) {
      builder.override({ name, value: undefined, rule: "script", reason: "no script gets it" });
    }
  }
  return builder;
}

/** The inherited variables that can change what a script exports. */
export function scriptInputs({ env }: Host): [string, string][] {
  const isInput = (name: string): boolean => isAllowlisted(name, AGENT_HOME_VARIABLES) && !PER_TERMINAL.test(name);
  return [...env].filter(([name]) => isInput(name)).sort();
}
