import { UserError } from "../base/errors";
import type { Host } from "../base/host";
import { type Configuration, isProjectApproved } from "../config/load";
import type { LaunchOptions } from "../config/options";
import { Launch } from "../launch/context";
import { type Gathered, gather } from "../launch/gather";
import { mustRunScript, runScript } from "../launch/init-script";
import { type GatheredFacts, planLaunch } from "../launch/plan";
import { loadConfiguration } from "../launch/profile";
import type { LaunchPlan } from "../protections/contribution";
import type { Verdict } from "../report/check";
import { supervise } from "../system/supervisor";
import { type Acceptance, acceptedByFiles, coversCheck, coversVariable, unknownCheckIn } from "./accepted";

export interface DoctorOptions extends LaunchOptions {
  readonly ignore: readonly string[];
  readonly skip: readonly string[];
  readonly failOn?: "warn" | "fail";
  readonly ambient?: boolean;
  /** For `setup`, which is often run outside a repository. */
  readonly isForEveryProject?: boolean;
  readonly leaks?: readonly string[];
  readonly remote?: string;
  readonly serverUrl?: string;
  readonly userTokenFile?: string;
  readonly remoteProject?: string;
}

export interface PlannedLaunch {
  readonly facts: GatheredFacts;
  readonly plan: LaunchPlan;
}

/** What the checks examine. */
export interface DoctorContext {
  readonly host: Host;
  /** Its `ignore` and `skip` include those of the configuration. */
  readonly options: DoctorOptions;
  readonly accepted: readonly Acceptance[];
  readonly configuration: Configuration;
  readonly isApproved: boolean;
  readonly fileErrors: readonly { error: UserError; file: string }[];
  readonly profileError?: UserError;
  readonly scriptError?: UserError;
  /** The plan that `run` would apply. Undefined if the configuration is too broken to have one. */
  readonly launch?: PlannedLaunch;
}

export const isIgnored = ({ host, options }: DoctorContext, name: string): boolean =>
  options.ignore.some((pattern) => coversVariable(host, pattern, name));

/** What says to skip this check, if anything does. */
export const skipOf = ({ accepted }: DoctorContext, id: string): Acceptance | undefined =>
  accepted.find(({ skip }) => skip.some((pattern) => coversCheck(pattern, id)));

/** A check that does not apply gives undefined, and has no row. */
export interface CheckDefinition {
  readonly id: string;
  run(doctor: DoctorContext): Verdict | undefined | Promise<Verdict | undefined>;
}

export const asValue = (error: unknown): UserError => {
  if (error instanceof UserError) return error;
  throw error;
};

async function withScriptExports(gathered: Gathered): Promise<GatheredFacts> {
  if (!mustRunScript(gathered)) return gathered.facts;
  return supervise((supervisor) => runScript(gathered, new Launch(gathered.facts, supervisor)));
}

export async function doctorContext(
  host: Host,
  flags: DoctorOptions,
  command: readonly string[],
  checkIds: readonly string[],
): Promise<DoctorContext> {
  const fileErrors: { error: UserError; file: string }[] = [];
  const configuration = await loadConfiguration(host, flags, (error, file) => fileErrors.push({ error, file }));
  const isApproved = isProjectApproved(configuration);
  const accepted: Acceptance[] = [{ ignore: flags.ignore, skip: flags.skip }];
  for (const acceptance of acceptedByFiles(configuration)) {
    const error = unknownCheckIn(acceptance, checkIds);
    if (error) fileErrors.push({ error, file: acceptance.file });
    else accepted.push(acceptance);
  }
  const options = { ...flags, ignore: accepted.flatMap((it) => it.ignore), skip: accepted.flatMap((it) => it.skip) };
  const doctor = { host, options, accepted, configuration, isApproved, fileErrors };
  if (fileErrors.length > 0) return doctor;

  // With --ambient no `run` follows to refuse an unapproved file, so that file must not grant itself a pass.
  const judged =
    options.ambient && !isApproved ? await loadConfiguration(host, { ...options, project: false }) : configuration;
  const gathered = await gather({ host, options, command, configuration: judged }).catch(asValue);
  if (gathered instanceof UserError) return { ...doctor, profileError: gathered };
  // The script's exports are part of the plan, but nothing runs from a file that is not approved.
  const prepared = isApproved ? await withScriptExports(gathered).catch(asValue) : gathered.facts;
  const scriptError = prepared instanceof UserError ? prepared : undefined;
  const facts = prepared instanceof UserError ? gathered.facts : prepared;
  return { ...doctor, scriptError, launch: { facts, plan: planLaunch(facts, { launchId: "pending" }) } };
}
