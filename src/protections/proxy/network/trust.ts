// The certificate authorities that the user already trusts. The launch's own is added to them, and replaces none.
import { expandPath, getVariable, type Host, pathsOf } from "../../../base/host";
import { ini } from "../../../base/lazy-libraries";
import type { EnvView } from "../../../policy/env-builder";
import { agentContext, type LaunchFacts } from "../../facts";
import { authoritiesOf, SYSTEM_BUNDLES } from "../forward/authorities";
import { BUNDLE_VARIABLES, RIVAL_BUNDLE_VARIABLES } from "./variables";

const VARIABLES = [...BUNDLE_VARIABLES, ...RIVAL_BUNDLE_VARIABLES, "NODE_EXTRA_CA_CERTS"];

/** Each is a list of files and folders. */
export interface Trust {
  /** Empty where the system keeps its roots in no file. */
  readonly system: readonly string[];
  /** What a bound host's certificate is checked against. Nothing in a project adds to these. */
  readonly user: readonly string[];
  /** What the command's own clients would have trusted. */
  readonly command: readonly string[];
}

function npmCafile({ read }: LaunchFacts, host: Host, npmrc: string): string[] {
  const text = read(npmrc);
  const file: unknown = text?.includes("cafile") && ini().parse(text).cafile;
  return typeof file === "string" ? [expandPath(host, file, host.cwd)] : [];
}

export function trustOf(facts: LaunchFacts, env: EnvView): Trust {
  const { host } = agentContext(facts);
  const { join } = pathsOf(host);
  const npmrc = getVariable(host, "npm_config_userconfig") ?? getVariable(host, "NPM_CONFIG_USERCONFIG");
  const user = [
    ...authoritiesOf(host),
    ...VARIABLES.flatMap((name) => getVariable(host, name) || []),
    ...npmCafile(facts, host, npmrc ?? join(host.home, ".npmrc")),
  ];
  const command = [
    ...user,
    ...VARIABLES.flatMap((name) => env.value(name) || []),
    ...npmCafile(facts, host, join(facts.repository ?? host.cwd, ".npmrc")),
  ];
  const system = SYSTEM_BUNDLES.find((file) => facts.read(file));
  return { system: system ? [system] : [], user: [...new Set(user)], command: [...new Set(command)] };
}
