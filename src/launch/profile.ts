// Which profile applies, with the settings of the policy and of every protection.
import { AGENTS } from "../agents";
import { allowedLayer } from "../allow/layer";
import { type Allowance, allowancesFor } from "../allow/store";
import { UserError } from "../base/errors";
import { getVariable, type Host } from "../base/host";
import { type Configuration, type OnFileError, type ProjectFile, readConfiguration } from "../config/load";
import { coreOverrides, type LaunchOptions, optionLayers } from "../config/options";
import { CORE_SETTINGS } from "../policy/core-settings";
import { type Definitions, type Layer, mergeProfile, type Profile, type ProfileChoice } from "../policy/profile";
import type { SettingTable } from "../policy/setting";
import { PROTECTIONS } from "../protections";

export const ALL_SETTINGS: SettingTable = Object.assign({}, CORE_SETTINGS, ...PROTECTIONS.map((it) => it.settings));

export interface Selection {
  readonly configuration: Configuration;
  readonly choice: ProfileChoice;
  readonly profile: Profile;
  /** What `envgate allow` has added to the profile. */
  readonly allowances: readonly Allowance[];
  /** The variable that shows envgate runs inside an agent, if it does. */
  readonly marker: string | undefined;
}

export function loadConfiguration(host: Host, options: LaunchOptions, onError?: OnFileError): Promise<Configuration> {
  return readConfiguration(host, options, ALL_SETTINGS, onError);
}

export function resolveProfile(
  choice: Omit<ProfileChoice, "reason">,
  definitions?: Definitions,
  overrides: readonly Layer[] = [],
): Profile {
  const merged = mergeProfile(choice, overrides, definitions, ALL_SETTINGS);
  return PROTECTIONS.reduceRight((profile, it) => it.completeProfile?.(profile) ?? profile, merged);
}

/** What the environment and the flags add to the effective profile, weakest first. */
export function overridesFrom(host: Host, options: LaunchOptions): Layer[] {
  return [
    ...coreOverrides(host, options),
    ...PROTECTIONS.flatMap((it) => it.settingsFromEnvironment?.(host) ?? []),
    ...PROTECTIONS.flatMap((it) => optionLayers(it.options ?? [], options)),
  ];
}

/** The variable that shows envgate was started from inside an agent, if one does. */
export function agentMarker(host: Host): string | undefined {
  const markers = ["ENVGATE_AGENT", ...AGENTS.flatMap((agent) => agent.marker ?? [])];
  return markers.find((name) => getVariable(host, name));
}

export function choose(host: Host, { profile: flag }: LaunchOptions, { choices }: Configuration): ProfileChoice {
  const variable = getVariable(host, "ENVGATE_PROFILE")?.trim();
  const marker = agentMarker(host);
  if (flag !== undefined) return { name: flag, reason: "chosen with --profile" };
  if (variable) return { name: variable, reason: "chosen by ENVGATE_PROFILE", source: "ENVGATE_PROFILE" };
  if (marker) return { name: "delegated", reason: `started inside an agent: ${marker} is set` };
  return choices[0] ?? { name: "default", reason: "no profile was chosen" };
}

export function selectProfile(host: Host, options: LaunchOptions, configuration: Configuration): Selection {
  const { definitions } = configuration;
  // A mistake in a profile that is not used today should not wait for the day that it is.
  for (const name of definitions.keys()) resolveProfile({ name }, definitions);
  const choice = choose(host, options, configuration);
  const overrides = overridesFrom(host, options);
  const configured = resolveProfile(choice, definitions, overrides);
  const marker = agentMarker(host);
  // Inside an agent, envgate only hands on what it received.
  const allowances = marker ? [] : allowancesFor(host, configuration.root);
  const profile =
    allowances.length > 0
      ? resolveProfile(choice, definitions, [allowedLayer(allowances, configured), ...overrides])
      : configured;
  return { configuration, choice, profile, allowances, marker };
}

export function unapproved({ path, approval }: ProjectFile): UserError {
  return new UserError(
    `${path} ${approval === "new" ? "is not approved" : "has changed since it was approved"}.`,
    "Approve it with: envgate profile trust (or ignore it with --no-project)",
  );
}
