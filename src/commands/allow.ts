import { type Answer, type RunningLaunch, runningLaunches, tellLaunch } from "../allow/running";
import { type Allowance, allowancesFor, changeAllowances, keyOf, projectOf } from "../allow/store";
import { meaningOf, refusePlantedLink, refuseWidePath } from "../allow/words";
import { UserError } from "../base/errors";
import { expandPath, getVariable, type Host, isWithin, tilde } from "../base/host";
import { didYouMean } from "../base/spelling";
import { printable } from "../base/text";
import { stateFolder } from "../config/locations";
import { secretsOf } from "../credentials/file";
import { dotenvFilesIn } from "../credentials/project";
import { loadConfiguration, selectProfile } from "../launch/profile";
import type { Profile } from "../policy/profile";
import { AuditRecorder } from "../protections/audit/recorder";
import type { AuditSettings } from "../protections/audit/settings";
import { GRANT_NAMES } from "../protections/proxy/grants/settings";
import { print } from "../report/text";
import { statOf } from "../system/files";
import { readHost } from "../system/host";
import { warn } from "../system/messages";
import { randomHex } from "../system/random";
import { refuseInsideAgent } from "./approval";
import { checkGrant } from "./profile/pass";

export interface AllowOptions {
  readonly write?: boolean;
  readonly everywhere?: boolean;
  readonly remove?: boolean;
}

const shown = (host: Host, { kind, value }: Allowance): string => (kind === "path" ? tilde(host, value) : value);

function described(host: Host, allowance: Allowance): string {
  const { kind, isWritable } = allowance;
  return `${shown(host, allowance)} (${kind === "path" ? (isWritable ? "writable" : "read-only") : kind})`;
}

function list(host: Host, allowances: readonly Allowance[]): void {
  const rows = allowances.map((it) => `${described(host, it)}${it.project ? "" : ", in every project"}`);
  print(
    (rows.length > 0 ? rows : ["Nothing is allowed here yet. For example: envgate allow DATABASE_URL"]).map(printable),
  );
}

/** A name that is set nowhere, and is nearly one that is, is taken for a slip. */
function checkName(host: Host, profile: Profile, project: string, name: string): void {
  checkGrant(host, profile, name);
  if (getVariable(host, name) !== undefined) return;
  const keys = dotenvFilesIn(project).files.flatMap((file) => secretsOf(file).flatMap((secret) => secret.name ?? []));
  if (keys.includes(name)) return;
  const suggestion = didYouMean(name, [...keys, ...GRANT_NAMES, ...host.env.keys()]);
  const message = `${name} is not set here, and is no secret in this project's .env files.`;
  if (suggestion) throw new UserError(`${message}${suggestion}`, `If it is right, export it here first.`);
  warn(message);
}

function checkPath(host: Host, { value, isWritable }: Allowance, project: string): void {
  refuseWidePath(host, value);
  const name = tilde(host, value);
  if (statOf(value)?.isSocket()) warn(`${name} is a socket. Through it, the agent can act outside the guard.`);
  else if (isWritable && !isWithin(host, project, value))
    warn(`what the agent writes in ${name} takes effect at once.`);
}

function effectLine(host: Host, allowance: Allowance, answer: Answer, isRemoved: boolean): string {
  const { effect = "unneeded", reason } = answer.effects[keyOf(allowance)] ?? { reason: "nothing has changed for it" };
  const texts = {
    live: isRemoved ? "taken back now" : "in effect now",
    "next-command": isRemoved ? "taken back from its next command" : "in effect from its next command",
    unneeded: "no change",
    restart: "needs a new launch",
  };
  return `  ${shown(host, allowance)}: ${texts[effect]}${reason ? ` (${reason})` : ""}`;
}

async function launchLines(
  host: Host,
  launch: RunningLaunch,
  changed: readonly Allowance[],
  isRemoved: boolean,
): Promise<string[]> {
  const answer = await tellLaunch(launch);
  const title = `${launch.name} (process ${launch.pid}) in ${tilde(host, launch.project)}`;
  if (!answer)
    return [`${title} ${launch.isStopped ? "is stopped, and gets the change when it goes on" : "did not answer"}.`];
  const needsRestart = changed.some((it) => answer.effects[keyOf(it)]?.effect === "restart");
  const resume = needsRestart ? [`  Quit it, and go on with: ${answer.resume}`] : [];
  return [`${title}:`, ...changed.map((it) => effectLine(host, it, answer, isRemoved)), ...resume];
}

/** The stored entries that these words take back. Without `--everywhere`, one that holds everywhere counts too. */
function toRemove(host: Host, asked: readonly Allowance[], stored: readonly Allowance[]): Allowance[] {
  return asked.flatMap((allowance) => {
    const matching = stored.filter((it) => keyOf(it) === keyOf(allowance) && (allowance.project || !it.project));
    if (matching.length > 0) return matching;
    const name = shown(host, allowance);
    const suggestion = didYouMean(
      name,
      stored.map((it) => shown(host, it)),
    );
    throw new UserError(`${name} was not allowed here.${suggestion}`, "To list what is: envgate allow");
  });
}

export async function allow(words: readonly string[], options: AllowOptions): Promise<void> {
  const host = readHost();
  const configuration = await loadConfiguration(host, {});
  const { profile, marker } = selectProfile(host, {}, configuration);
  const stored = allowancesFor(host, configuration.root);
  const isRemoved = options.remove === true;
  if (words.length === 0 && (isRemoved || options.write))
    throw new UserError("nothing was named.", "For example: envgate allow DATABASE_URL");
  if (words.length === 0) return list(host, stored);
  refuseInsideAgent(marker, "envgate allow");

  const here = projectOf(host, configuration.root);
  const granted = profile.traits.paths.write.map((path) => expandPath(host, path, configuration.root));
  const writable = [here, ...granted];
  const isStored = (meaning: Allowance): boolean => isRemoved && stored.some((it) => keyOf(it) === keyOf(meaning));
  const asked = [...new Set(words)].map((word): Allowance => {
    const meaning = meaningOf(host, word, isStored);
    if (meaning.kind === "path" && !isRemoved) refusePlantedLink(host, expandPath(host, word, host.cwd), writable);
    const access = meaning.kind === "path" && options.write && { isWritable: true };
    return { ...meaning, ...access, project: options.everywhere ? undefined : here };
  });
  if (options.write && !asked.some(({ isWritable }) => isWritable))
    throw new UserError("--write is for paths.", "For example: envgate allow --write ../lib");
  for (const allowance of isRemoved ? [] : asked) {
    if (allowance.kind === "variable") checkName(host, profile, here, allowance.value);
    if (allowance.kind === "path") checkPath(host, allowance, here);
  }

  const changed = isRemoved ? toRemove(host, asked, stored) : asked;
  const isEverywhere = changed.some(({ project }) => !project);
  const recorder = new AuditRecorder(profile as Profile<AuditSettings>, stateFolder(host), randomHex(8));
  const distinct = [...new Map(changed.map((it) => [keyOf(it), it])).values()];
  const names = distinct.map(({ value }) => value);
  recorder.attempt({
    event: "allow",
    folder: isEverywhere ? null : here,
    names,
    removed: isRemoved,
    write: options.write === true,
  });
  const isReplaced = (old: Allowance): boolean =>
    changed.some((it) => keyOf(it) === keyOf(old) && it.project === old.project);
  changeAllowances(host, (all) => [...all.filter((it) => !isReplaced(it)), ...(isRemoved ? [] : changed)]);

  const what = distinct.map((it) => described(host, it)).join(", ");
  const where = isEverywhere ? "every project" : tilde(host, here);
  print([printable(`${isRemoved ? "No longer allowed" : "Allowed"} in ${where}: ${what}.`)]);
  const launches = runningLaunches(host).filter(({ project }) => isEverywhere || project === here);
  const reports = await Promise.all(launches.map((launch) => launchLines(host, launch, distinct, isRemoved)));
  if (reports.length > 0) print(reports.flat().map(printable));
}
