import { UserError } from "../base/errors";
import { type Host, tilde } from "../base/host";
import { count, printable } from "../base/text";
import { type LaunchOptions, namesIn } from "../config/options";
import { repositoryRoot } from "../config/project";
import { acceptedRow } from "../doctor/accepted";
import { checkPaths, filesAmong, settingsOfConfiguration, settingsOfDoctor } from "../doctor/leaks";
import { agentMarker } from "../launch/profile";
import { SEARCH_ID } from "../leaks/base-search";
import { collect, currentProjects, inventoryOf, type SearchSettings } from "../leaks/targets";
import { leaksText } from "../leaks/text-report";
import type { Sweep } from "../leaks/transcripts/sweep";
import { hasScript } from "../policy/profile";
import type { Verdict } from "../report/check";
import { failsRun } from "../report/formats/problems";
import { type OutputOptions, refuseOutputAmong, reportOf, writeReport } from "../report/output";
import { fold } from "../report/text";
import { statOf } from "../system/files";
import { readHost } from "../system/host";
import { ask, isYes, write } from "../system/terminal";
import { refuseInsideAgent } from "./approval";

interface LeaksOptions extends LaunchOptions, OutputOptions {
  readonly staged?: boolean;
  readonly scrub?: boolean;
  readonly yes?: boolean;
  readonly ignore?: readonly string[];
  readonly failOn?: "warn" | "fail";
}

function refuseWrongCall(host: Host, paths: readonly string[], options: LeaksOptions): void {
  if (options.staged && paths.length > 0)
    throw new UserError("--staged takes no path.", "It searches all that is staged.");
  if (options.scrub && paths.length > 0)
    throw new UserError("--scrub takes no path.", "It changes only the agents' transcripts.");
  if (options.yes && !options.scrub) throw new UserError("--yes goes with --scrub.", "Nothing else asks.");
  if (options.scrub) refuseInsideAgent(agentMarker(host), "leaks --scrub");
  const files = filesAmong(host, paths);
  const missing = files.find((path) => !statOf(path));
  if (missing !== undefined)
    throw new UserError(`${missing || "an empty path"} does not exist or cannot be reached.`, "Check the paths.");
  refuseOutputAmong(options, files);
}

/** Runs `init_script` as the doctor does, since what that exports is secret too. */
async function withExports(settings: SearchSettings, options: LeaksOptions): Promise<SearchSettings> {
  if (!hasScript(settings.profile)) return settings;
  const [{ doctorContext }, { checkIds }] = await Promise.all([
    import("../doctor/context"),
    import("../doctor/runner"),
  ]);
  const doctor = await doctorContext(settings.host, { ...options, ignore: [], skip: [] }, [], await checkIds());
  if (doctor.scriptError) throw doctor.scriptError;
  return { ...settings, exports: settingsOfDoctor(doctor).exports };
}

async function searchStaged(settings: SearchSettings): Promise<Verdict> {
  const { checkStaged, readStaged } = await import("../leaks/staged");
  const inventory = inventoryOf(settings.host);
  const [staged, collected] = await Promise.all([
    readStaged(settings.host),
    collect(settings, currentProjects(settings.host), inventory),
  ]);
  // The next commit then reads only the files that have changed.
  inventory.saveVerdicts();
  return checkStaged(settings, collected, staged);
}

async function runSweep(settings: SearchSettings): Promise<Sweep> {
  const { prepareSweep, Sweep } = await import("../leaks/transcripts/sweep");
  const sweep = new Sweep(settings, await prepareSweep(settings));
  await sweep.run();
  return sweep;
}

const BEFORE_SCRUB =
  "A scrub puts REDACTED in each secret's place, and cannot be undone. An agent's copies of the files that it edited are scrubbed too, so undoing such an edit would bring back REDACTED.";
const AFTER_SCRUB = "Scrubbing is no substitute for rotating: a secret that a model was sent has left this machine.";

/** Gives true if no secret is left. `fd` is where text for people goes. */
async function offerScrub(first: Sweep, { yes }: LeaksOptions, fd: 1 | 2): Promise<boolean> {
  const { scrub, secretsByTranscript, withAllSpellings } = await import("../leaks/scrub");
  const sweep = await withAllSpellings(first);
  const secrets = await secretsByTranscript(sweep);
  if (secrets.size === 0) return true;
  const tell = (text: string): void => write(fd, `\n${fold(text, 0)}\n`);
  tell(BEFORE_SCRUB);
  const answer = yes ? "yes" : ask(`Scrub ${count(secrets.size, "file")}? [y/N]`);
  if (answer === undefined) {
    write(2, "\n");
    throw new UserError("nothing was changed, because no answer came.", "To agree to this, add --yes.");
  }
  if (!isYes(answer)) {
    tell("Nothing was changed.");
    return false;
  }
  const { done, left } = await scrub(sweep, secrets);
  tell(`Scrubbed ${count(done.length, "file")}.${left.size > 0 ? " These still hold a secret:" : ""}`);
  for (const [{ path }, reason] of left)
    write(fd, `  ${printable(sweep.searcher.maskPath(tilde(sweep.settings.host, path)))}: ${reason}\n`);
  tell(AFTER_SCRUB);
  return left.size === 0;
}

export async function leaks(paths: readonly string[], options: LeaksOptions): Promise<void> {
  const host = readHost();
  refuseWrongCall(host, paths, options);
  const configured = await settingsOfConfiguration(host, options, namesIn(options.ignore ?? [], "--ignore"));
  // A script can be slow or can prompt, which a commit's hook must not.
  const settings = options.staged ? configured.settings : await withExports(configured.settings, options);
  const sweep = paths.length === 0 && !options.staged ? await runSweep(settings) : undefined;
  const verdict = await (sweep?.verdict() ?? (options.staged ? searchStaged(settings) : checkPaths(settings, paths)));

  const remedy =
    options.scrub && verdict.status === "fail" ? "Rotate each secret that a model was sent." : verdict.remedy;
  const accepted = acceptedRow(
    host,
    configured.accepted.map((it) => ({ ...it, skip: [] })),
  );
  const report = reportOf(host, {
    checks: [{ id: SEARCH_ID, ...verdict, remedy }, ...(accepted ? [accepted] : [])],
    root: repositoryRoot(host) ?? host.cwd,
    configFile: configured.configFile,
    warningsFail: options.failOn === "warn",
  });
  const isText = writeReport(report, options, leaksText(host, report));
  const isScrubbed = sweep && options.scrub && (await offerScrub(sweep, options, isText ? 1 : 2));
  const hasFailed = isScrubbed
    ? report.warningsFail && sweep.leftOut > 0
    : report.checks.some((it) => failsRun(report, it));
  process.exitCode = hasFailed ? 1 : 0;
}
