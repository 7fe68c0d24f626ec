// Works out what setup would change. It reads files and writes none.
import { UserError } from "../base/errors";
import { ancestors, type Host, pathsOf } from "../base/host";
import { tomlKey } from "../base/quote";
import { applySplice, spliceToSet, switchValue } from "../config/grant";
import { isSetByUser, type Profile } from "../policy/profile";
import { SHELLS } from "../report/completions/shells";
import type { Row } from "../report/completions/table";
import { isMissing, realPathOf, tryReadText } from "../system/files";
import { isShim, shimFolder } from "../system/shims";
import { gapAfter, hasBlock, hasBlockMark, withBlock } from "./block";
import { type Change, currentBytes, type ManualStep, sameBytes } from "./changes";
import { type Level, levelOf } from "./levels";
import { recordFile, type SetupRecord, setupFolder } from "./record";
import { INIT_SCRIPTS, loadingLine } from "./shell-scripts";
import { type ShimTarget, shimFiles } from "./shim-scripts";
import type { StartupFile } from "./startup-files";
import { readUserFile, reasonToLeaveAlone } from "./user-file";

export interface SetupFacts {
  readonly host: Host;
  readonly agents: readonly ShimTarget[];
  readonly startupFiles: readonly StartupFile[];
  readonly completions: readonly Row[];
  readonly configFile: string;
  readonly profile: Profile;
  readonly level: Level;
}

export interface SetupPlan {
  readonly changes: Change[];
  /** Files that the user has to edit before setup is complete. */
  readonly manual: ManualStep[];
}

type Draft = SetupPlan & { readonly record: SetupRecord };

function addOwnFile(draft: Draft, path: string, text: string, ownMode: number, summary?: string): void {
  if (!draft.record.ownFiles.includes(path)) draft.record.ownFiles.push(path);
  draft.changes.push({ path, before: currentBytes(path), after: Buffer.from(text), ownMode, summary });
}

function addShims(draft: Draft, { host, agents }: SetupFacts): void {
  const { join, delimiter } = pathsOf(host);
  const folder = shimFolder(host);
  if (folder.includes(delimiter) || /[\r\n]/.test(folder)) {
    throw new UserError(
      `${folder} cannot be on PATH.`,
      `Set XDG_DATA_HOME to a folder with no "${delimiter}" or line break.`,
    );
  }
  for (const agent of agents) {
    for (const [name, text] of shimFiles(host, agent)) {
      const path = join(folder, name);
      if (!isMissing(path) && !isShim(path)) throw new UserError(`${path} is not a shim.`, "Move it out of the way.");
      addOwnFile(draft, path, text, 0o755, "Write a shim for each agent");
    }
  }
}

function addShellScripts(draft: Draft, { host, startupFiles, completions }: SetupFacts): void {
  const { join } = pathsOf(host);
  for (const { name, file, script } of SHELLS.filter((it) => startupFiles.some(({ shell }) => shell === it.name))) {
    const completionFile = join(setupFolder(host), "shell", file);
    const init = INIT_SCRIPTS[name];
    addOwnFile(draft, completionFile, script(completions), 0o644);
    addOwnFile(draft, join(setupFolder(host), "shell", init.file), init.text(shimFolder(host), completionFile), 0o644);
  }
}

function addBlock(draft: Draft, host: Host, { shell, path, blockingPolicy }: StartupFile): void {
  if (blockingPolicy) {
    // A profile that exists and may not load prints an error in every new terminal.
    const text = `cannot load, because the execution policy is ${blockingPolicy}. In that PowerShell, run:`;
    const lines = ["Set-ExecutionPolicy -Scope CurrentUser RemoteSigned", "envgate setup"];
    return void draft.manual.push({ path, text, lines });
  }
  const line = loadingLine(host, shell, pathsOf(host).join(setupFolder(host), "shell", INIT_SCRIPTS[shell].file));
  const present = tryReadText(path) ?? "";
  const isMarked = hasBlockMark(present);
  const reason =
    isMarked && !hasBlock(present) ? "has an envgate block that was edited" : reasonToLeaveAlone(host, path);
  const hasLine = present.split("\n").some((it) => it.trim() === line);
  if (hasLine && (reason || !isMarked)) return;
  if (reason) return void draft.manual.push({ path, text: `${reason}. Add this line at its end:`, lines: [line] });

  const file = readUserFile(path);
  // Any other shell would take a carriage return for part of the command.
  const eol = shell === "powershell" && file.text.includes("\r\n") ? "\r\n" : "\n";
  const { blocks } = draft.record;
  const known = blocks.find((it) => it.path === path);
  if (!known) blocks.push({ path, gap: isMarked ? eol : gapAfter(file.text, eol) });
  else if (!isMarked) known.gap = gapAfter(file.text, eol);
  const after = file.encode(withBlock(file.text, file.spell(line), eol));
  draft.changes.push({ path, before: file.bytes, after, summary: "Add a marked block, for PATH and completions, to" });
}

/** A shell prefers these to anything on PATH. */
function noteAliases(draft: Draft, { agents, startupFiles, host }: SetupFacts): void {
  for (const path of new Set([...startupFiles.map((it) => it.path), pathsOf(host).join(host.home, ".bash_aliases")])) {
    const text = tryReadText(path) ?? "";
    for (const { command } of agents) {
      const byPath = new RegExp(String.raw`^\s*(alias|Set-Alias)\s+${command}[= ]\s*["']?[^\s"']*[/\\]`, "m");
      const note = `has an alias that starts ${command} by its path, which goes round the shim. Remove it.`;
      if (byPath.test(text)) draft.manual.push({ path, text: note });
    }
  }
}

function wantedSwitches({ profile, level }: SetupFacts): [key: "guard" | "mask" | "brief", value: boolean][] {
  const wanted: ReturnType<typeof wantedSwitches> = [];
  if (!profile.sources.has("brief")) wanted.push(["brief", true]);
  if (level === "filter" && profile.traits.isMasked) wanted.push(["mask", false]);
  if (level === levelOf(profile)) return wanted;
  if (level !== "filter") wanted.push([level, true]);
  if (level !== "guard" && profile.traits.isGuarded) wanted.push(["guard", false]);
  if (level === "guard" && isSetByUser(profile, "mask")) wanted.push(["mask", true]);
  return wanted;
}

function addLevel(draft: Draft, facts: SetupFacts): undefined {
  const { host, configFile: path } = facts;
  const profile = facts.profile.name;
  const wanted = wantedSwitches(facts);
  if (wanted.length === 0) return;
  const lines = wanted.map(([key, value]) => `${key} = ${value}`).reverse();
  const table = `[profiles.${tomlKey(profile)}]`;
  const leave = (reason: string): undefined =>
    void draft.manual.push({ path, text: `${reason}. Set this in ${table}:`, lines });
  const reason = reasonToLeaveAlone(host, path);
  if (reason) return leave(reason);

  const file = readUserFile(path);
  const edits: SetupRecord["switches"] = [];
  let { text } = file;
  for (const [key, value] of wanted) {
    const before = switchValue(text, { profile, key });
    if (before === value) continue;
    const splice = spliceToSet(text, { profile, key }, value);
    if (!splice) return leave("cannot be edited safely");
    edits.push({ path, profile, key, value, before: typeof before === "boolean" ? before : undefined, splice });
    text = applySplice(text, splice);
  }
  draft.record.switches.push(...edits);
  draft.changes.push({
    path,
    before: file.bytes,
    after: file.encode(text),
    summary: `Set ${lines.join(", ")} under ${table} in`,
  });
}

/** The record comes first, so that a set-up that stops halfway can be undone. */
function withRecord({ changes, record }: Draft, host: Host): Change[] {
  const path = recordFile(host);
  const missing = [path, ...changes.map((it) => it.path)].flatMap((it) =>
    ancestors(host, it).slice(1).filter(isMissing),
  );
  const created = changes.filter((it) => !it.before && it.ownMode === undefined).map((it) => it.path);
  const complete: SetupRecord = {
    ...record,
    createdFiles: [...new Set([...record.createdFiles, ...created])],
    createdFolders: [...new Set([...record.createdFolders, ...missing])],
  };
  const after = Buffer.from(`${JSON.stringify(complete, null, 2)}\n`);
  return [{ path, before: currentBytes(path), after, ownMode: 0o600 }, ...changes];
}

export function planSetup(facts: SetupFacts, earlier: SetupRecord): SetupPlan {
  const draft: Draft = { changes: [], manual: [], record: structuredClone(earlier) };
  addLevel(draft, facts);
  addShims(draft, facts);
  addShellScripts(draft, facts);
  // Two start-up files can be links to one.
  const realPaths = facts.startupFiles.map(({ path }) => realPathOf(path) ?? path);
  for (const [index, file] of facts.startupFiles.entries()) {
    if (realPaths.indexOf(realPaths[index] ?? "") === index) addBlock(draft, facts.host, file);
  }
  noteAliases(draft, facts);
  const changes = withRecord(draft, facts.host).filter(({ before, after }) => !sameBytes(before, after));
  return { changes, manual: draft.manual };
}
