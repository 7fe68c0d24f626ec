import { AGENTS } from "../agents";
import { UserError } from "../base/errors";
import { type Host, pathsOf, tilde } from "../base/host";
import { printable } from "../base/text";
import { agentMarker, loadConfiguration, selectProfile } from "../launch/profile";
import { rootsInHomes } from "../leaks/transcripts/locate";
import type { Row } from "../report/completions/table";
import { fold, print } from "../report/text";
import { applyChange, type Change, requireUnchanged } from "../setup/changes";
import { chooseLevel } from "../setup/choose-level";
import { earlyReturnIn } from "../setup/early-return";
import { installedAgents } from "../setup/installed-agents";
import { LEVEL_PROMISES, type Level } from "../setup/levels";
import { findOffers, type Offer } from "../setup/offers";
import { planSetup, type SetupPlan } from "../setup/plan";
import { emptyRecord, readRecord, setupFolder } from "../setup/record";
import { shimFiles } from "../setup/shim-scripts";
import { type StartupFile, startupFiles } from "../setup/startup-files";
import { planUndo, removeEmptyFolders } from "../setup/undo";
import { tryReadText } from "../system/files";
import { readHost } from "../system/host";
import { candidatesFor } from "../system/program";
import { isHandMadeShim, isShim, shimFolder } from "../system/shims";
import { confirm, isTerminal } from "../system/terminal";
import { refuseInsideAgent } from "./approval";

interface SetupOptions {
  readonly level?: Level;
  readonly shim?: readonly string[];
  readonly yes?: boolean;
  readonly undo?: boolean;
}

/** Each kind of change, with its files below it. */
function describeChanges(host: Host, changes: readonly Change[]): string[] {
  const summaries = new Set(changes.flatMap(({ summary }) => summary ?? []));
  const lines = [...summaries].flatMap((summary) => [
    fold(`${summary}:`, 0),
    ...changes.filter((it) => it.summary === summary).map(({ path }) => `  ${printable(tilde(host, path))}`),
  ]);
  if (changes.every(({ summary }) => summary)) return lines;
  const verb = changes.some(({ summary, after }) => !summary && after) ? "Write" : "Remove";
  return [...lines, `${verb} setup's own scripts and record in:`, `  ${printable(tilde(host, setupFolder(host)))}`];
}

/** Shows the changes, asks once, and makes them. Returns false if the user said no. */
function confirmAndApply(host: Host, { changes }: SetupPlan, { yes }: SetupOptions): boolean {
  print([...describeChanges(host, changes), ""]);
  if (!yes && !(isTerminal(0) && isTerminal(2))) {
    throw new UserError("nothing was changed, because there is no terminal to ask on.", "To agree to this, add --yes.");
  }
  if (!yes && !confirm("Make these changes?")) {
    print(["Nothing was changed."]);
    process.exitCode = 1;
    return false;
  }
  requireUnchanged(changes);
  for (const change of changes) applyChange(change);
  return true;
}

function printManualSteps(host: Host, { manual }: SetupPlan): void {
  for (const { path, text, lines = [] } of manual) {
    print([fold(`${tilde(host, path)} ${text}`, 0), ...lines.map((line) => `  ${printable(line)}`), ""]);
  }
}

function warnOfEarlyReturns(host: Host, files: readonly StartupFile[]): void {
  for (const { path } of files) {
    const line = earlyReturnIn(tryReadText(path) ?? "");
    if (line === undefined) continue;
    const text = `${tilde(host, path)} can return at line ${line}, before envgate's block. A shell that stops there starts agents without envgate. If yours do, move the block above that line.`;
    print(["", fold(printable(`Warning: ${text}`), 0)]);
  }
}

/** `--yes` agrees to protection, and not to giving any of it up, so each of these needs its own answer. */
async function makeOffer({ problem, advice, words }: Offer, { yes }: SetupOptions): Promise<void> {
  const command = words.length > 0 ? [`envgate allow --everywhere ${words.join(" ")}`] : [];
  const lines = [...advice.split("\n"), ...command].map((line) => `  ${printable(line)}`);
  print(["", fold(printable(`Not working yet: ${problem}.`), 0), ...lines]);
  if (words.length === 0 || yes || !isTerminal(0) || !isTerminal(2) || !confirm("Run that now?")) return;
  await (await import("./allow")).allow(words, { everywhere: true });
}

/** What setup protects starts now. The agents may have seen secrets before. */
async function offerSweep(host: Host, { yes }: SetupOptions): Promise<void> {
  print(["", "To see which of your secrets your agents have seen so far: envgate leaks"]);
  const canAsk = !yes && isTerminal(0) && isTerminal(2);
  if (!canAsk || rootsInHomes(host).length === 0 || !confirm("Run that now? It changes nothing.")) return;
  await (await import("./leaks")).leaks([], { project: false });
  // What it found is no failure of setup.
  process.exitCode = 0;
}

async function undo(host: Host, options: SetupOptions): Promise<void> {
  const record = readRecord(host) ?? emptyRecord();
  const plan = planUndo(host, record, await startupFiles(host));
  if (plan.changes.length > 0 && !confirmAndApply(host, plan, options)) return;
  removeEmptyFolders(record);
  printManualSteps(host, plan);
  if (plan.changes.length === 0) print(["There is nothing for envgate to undo."]);
  else print(["Undone. Open a new terminal: there, agents start without envgate."]);
}

async function install(host: Host, options: SetupOptions, completions: readonly Row[]): Promise<void> {
  const record = readRecord(host);
  const { agents, notes: leftOut } = installedAgents(host, options.shim ?? []);
  if (!agents[0]) {
    const commands = AGENTS.map((agent) => agent.commands[0]).join(", ");
    const remedy = leftOut.join(" ") || `Install one first: ${commands}.`;
    throw new UserError("nothing was changed, because no agent is on PATH.", remedy);
  }
  // The level is for everywhere, so this folder's own choice of profile does not count.
  const loaded = await loadConfiguration(host, { project: false });
  const configuration = { ...loaded, choices: loaded.files.flatMap(({ choice }) => choice ?? []) };
  const { profile } = selectProfile(host, {}, configuration);
  const { level, notes } = await chooseLevel(host, { asked: options.level, profile, isRepeat: record !== undefined });
  if (profile.inherit === "all") notes.push(`Your default profile, ${profile.name}, passes credentials to the agent.`);
  for (const { command } of agents) {
    const handMade = candidatesFor(command, host).find((path) => !isShim(path) && isHandMadeShim(path, command));
    if (handMade)
      notes.push(`Your own ${tilde(host, handMade)} is passed over, with any options that it gives envgate.`);
  }
  if (host.platform === "win32") notes.push(`For cmd.exe, put ${shimFolder(host)} first on PATH yourself.`);

  const facts = { host, agents, completions, profile, level, configFile: configuration.userPath };
  const files = await startupFiles(host);
  const plan = planSetup({ ...facts, startupFiles: files }, record ?? emptyRecord());
  print([
    `Agents: ${fold(agents.map(({ command }) => command).join(", "), 8)}`,
    ...leftOut.map((note) => `        ${fold(printable(note), 8)}`),
    `Level:  ${fold(`${level} (${LEVEL_PROMISES[level]})`, 8)}`,
    ...notes.map((note) => `        ${fold(note, 8)}`),
    "",
  ]);
  if (plan.changes.length > 0 && !confirmAndApply(host, plan, options)) return;

  printManualSteps(host, plan);
  const shims = agents.map((agent) => pathsOf(host).join(shimFolder(host), shimFiles(host, agent)[0]?.[0] ?? ""));
  const promise = `plain ${agents[0].command} goes through envgate`;
  const done = plan.changes.length > 0 ? "Done." : "Already set up.";
  const unfinished = `Not finished. Once you have taken the steps above, ${promise}.`;
  print([
    fold(plan.manual.length > 0 ? unfinished : `${done} In a new terminal, ${promise}.`, 0),
    "In an editor or an ACP client, give the shim's path as the command:",
    ...shims.map((path) => `  ${printable(path)}`),
    "To take it all back: envgate setup --undo",
  ]);
  warnOfEarlyReturns(host, files);
  const commands = agents.map(({ command }) => command);
  for (const offer of await findOffers(host, commands)) await makeOffer(offer, options);
  await offerSweep(host, options);
}

export async function setup(options: SetupOptions, completions: readonly Row[]): Promise<void> {
  const host = readHost();
  refuseInsideAgent(agentMarker(host), "setup");
  return options.undo ? undo(host, options) : install(host, options, completions);
}
