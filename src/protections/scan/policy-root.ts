// TIRITH_POLICY_ROOT names the folder of an organisation's Tirith policy. A policy can also allow everything, so the
// value is taken only from the environment that the user started envgate with.
import { getVariable, pathsOf } from "../../base/host";
import type { LaunchFacts } from "../facts";

export const POLICY_ROOT = "TIRITH_POLICY_ROOT";

const POLICY_FILES = [".tirith/policy.yaml", ".tirith/policy.yml"];

export type PolicyRootFacts = Pick<LaunchFacts, "host" | "isInsideAgent" | "confinement">;

export interface PolicyRoot {
  /** Absolute, because Tirith runs in another folder. */
  readonly folder?: string;
  /** Why the variable is set and not used. */
  readonly ignored?: { readonly message: string; readonly remedy: string };
}

export function findPolicyRoot({ host, isInsideAgent, confinement }: PolicyRootFacts): PolicyRoot {
  const given = getVariable(host, POLICY_ROOT);
  if (!given) return {};
  if (isInsideAgent) {
    const message = `${POLICY_ROOT} is ignored, because an agent could have set it`;
    return { ignored: { message, remedy: "To apply it, start the agent from your shell with: envgate run --scan" } };
  }
  const { join, resolve } = pathsOf(host);
  const folder = resolve(host.cwd, given);
  const paths = [folder, join(folder, ".tirith"), ...POLICY_FILES.map((file) => join(folder, file))];
  if (!paths.some((path) => confinement?.canChange(path))) return { folder };
  const message = `${POLICY_ROOT} is ignored, because the sandboxed agent could change its policy`;
  return { ignored: { message, remedy: "Move it out of the project, or list it under sandbox.read." } };
}

export const policyRootWarnings = ({ ignored }: PolicyRoot): string[] =>
  ignored ? [`${ignored.message}. ${ignored.remedy}`] : [];
