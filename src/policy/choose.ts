import { getVariable, type Host } from "../base/host";
import type { ProfileChoice } from "./profile";

export interface ChoiceFacts {
  readonly flag: string | undefined;
  readonly marker: string | undefined;
  /** What the configuration files choose, strongest first. */
  readonly configured: readonly ProfileChoice[];
}

export function chooseProfile(host: Host, { flag, marker, configured }: ChoiceFacts): ProfileChoice {
  const variable = getVariable(host, "ENVGATE_PROFILE")?.trim();
  if (flag !== undefined) return { name: flag, reason: "chosen with --profile" };
  if (variable) return { name: variable, reason: "chosen by ENVGATE_PROFILE", source: "ENVGATE_PROFILE" };
  if (marker) return { name: "delegated", reason: `started inside an agent: ${marker} is set` };
  return configured[0] ?? { name: "default", reason: "no profile was chosen" };
}
