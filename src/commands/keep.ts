// Shows what guarded agents changed outside the project, and applies or discards it.
import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, UserError } from "../base/errors";
import { expandPath, type Host, tilde } from "../base/host";
import { isUnder } from "../base/paths";
import { shellWord } from "../base/quote";
import { count, listOf, printable } from "../base/text";
import { stateFolder } from "../config/locations";
import { repositoryRoot } from "../config/project";
import { agentMarker, loadConfiguration, selectProfile } from "../launch/profile";
import { maskerFor } from "../policy/detect/mask";
import { AuditRecorder } from "../protections/audit/recorder";
import type { AuditSettings } from "../protections/audit/settings";
import type { Recorder } from "../protections/events";
import { realPaths, resolveAhead } from "../protections/sandbox/links";
import { applyChange, contentFileOf, type Outcome, obstacleTo } from "../protections/sandbox/pending/apply";
import { type PendingChange, realStateOf } from "../protections/sandbox/pending/change";
import { differenceOf } from "../protections/sandbox/pending/difference";
import { saveAbandonedRuns } from "../protections/sandbox/pending/finish";
import { changesAt, type Group, groupChanges } from "../protections/sandbox/pending/groups";
import { reachesOwnFolders } from "../protections/sandbox/pending/own-folders";
import { Run } from "../protections/sandbox/pending/run";
import { setAsideFiles } from "../protections/sandbox/pending/set-aside";
import { inWorkingOrder } from "../protections/sandbox/pending/show";
import { PendingStore, projectsWithChanges } from "../protections/sandbox/pending/store";
import { print } from "../report/text";
import { entryAt, statOf } from "../system/files";
import { readHost } from "../system/host";
import { say } from "../system/messages";
import { pathBytes } from "../system/path-bytes";
import { randomHex } from "../system/random";
import { ask, isTerminal } from "../system/terminal";
import { refuseInsideAgent } from "./approval";

interface KeepOptions {
  readonly all?: boolean;
  readonly diff?: boolean;
  readonly discard?: boolean;
}

const MOST_PROBLEMS = 10;
const MOST_LOGGED = 50;
const MOST_LINES_UNASKED = 40;

const filesIn = (changes: readonly PendingChange[]): PendingChange[] => changes.filter(({ kind }) => kind !== "folder");

function verbOf(change: PendingChange): string {
  if ("setAsideAt" in change) return "set aside";
  if (change.kind === "deletion") return "deleted";
  return change.real.kind === "missing" || change.isUnseen ? "new" : "changed";
}

class Review {
  readonly #mask: (text: string) => string;

  constructor(
    readonly host: Host,
    readonly home: string,
    readonly store: PendingStore,
    readonly recorder: Recorder,
  ) {
    this.#mask = maskerFor(host.env);
  }

  nameOf = (path: string): string => tilde({ ...this.host, home: this.home }, path);

  print(lines: readonly string[]): void {
    const safe = (line: string): string => this.#mask(line).split("\t").map(printable).join("\t");
    if (lines.length > 0) print(lines.map(safe));
  }

  groups(changes: readonly PendingChange[]): Group[] {
    return groupChanges(changes, [this.home, this.store.project], (path) => statOf(path)?.isDirectory() === true);
  }

  lineOf({ path, changes }: Group): string {
    const files = filesIn(changes);
    const verbs = new Set((files.length > 0 ? files : changes).map(verbOf));
    const isFolder = files.length !== 1 || files[0]?.path !== path;
    const obstacle = files.map(obstacleTo).find(Boolean);
    const notes = [
      isFolder && count(files.length, "file"),
      files.some(({ canRun }) => canRun) && "can run a program",
      obstacle && (isFolder ? "some cannot be kept" : `cannot be kept: ${obstacle}`),
    ].filter(Boolean);
    const verb = verbs.size === 1 ? [...verbs].join() : "changed";
    const name = printable(this.nameOf(path)) + (isFolder ? "/" : "");
    return `  ${verb.padEnd(9)} ${name}${notes.length > 0 ? `  (${notes.join("; ")})` : ""}`;
  }

  differences(changes: readonly PendingChange[]): string[] {
    return filesIn(changes).flatMap((change) => [
      `=== ${this.lineOf({ path: change.path, changes: [change] }).trim()}`,
      ...differenceOf(this.store, change),
    ]);
  }

  #record(action: "kept" | "discarded", changes: readonly PendingChange[]): void {
    const paths = this.groups(changes).map(({ path }) => this.#mask(path));
    const files = filesIn(changes).length;
    this.recorder.attempt({
      event: "keep",
      action,
      folder: this.store.project,
      files,
      paths: paths.slice(0, MOST_LOGGED),
    });
  }

  #remove(changes: readonly PendingChange[]): void {
    this.store.remove(changes.filter((it) => !("setAsideAt" in it)));
    for (const change of changes) if ("setAsideAt" in change) rmSync(pathBytes(contentFileOf(this.store, change)));
  }

  discard(changes: readonly PendingChange[]): void {
    this.#record("discarded", changes);
    this.#remove(changes);
    this.print([`Discarded ${count(filesIn(changes).length, "change")}.`]);
  }

  #attempt(change: PendingChange): Outcome {
    if (reachesOwnFolders(this.host, change))
      return { isDone: false, problems: ["it would change envgate's own settings, which only you may do"] };
    try {
      return applyChange(this.store, change);
    } catch (error) {
      const cause = error instanceof UserError ? error.message : `it cannot be written (${errorCode(error)})`;
      return { isDone: false, problems: [cause] };
    }
  }

  #isHiddenByGuard = (path: string): boolean =>
    isUnder(this.home, path) && !isUnder(this.store.project, path) && !path.startsWith(`${this.home}/.`);

  #report(change: PendingChange, { isDone, problems }: Outcome): void {
    const name = this.nameOf(change.path);
    const reasons = problems.join("; ").replace(/\.$/, "");
    const own = change.kind === "file" ? `The agent's version is ${contentFileOf(this.store, change)}. ` : "";
    const remedy = `${own}To drop it: envgate keep --discard ${shellWord(change.path)}`;
    if (isDone) say(this.#mask(`${name}: ${reasons}.`));
    else say(this.#mask(`${name} was not kept: ${reasons}.`), this.#mask(remedy));
  }

  keep(changes: readonly PendingChange[]): void {
    const { store } = this;
    this.#record("kept", changes);
    const outcomes = inWorkingOrder(changes).map((change) => ({ change, ...this.#attempt(change) }));
    const done = outcomes.filter(({ isDone }) => isDone).map(({ change }) => change);
    store.locked(() => {
      for (const run of Run.inStore(store).filter(({ isOpen }) => isOpen))
        run.noteKept(Object.fromEntries(done.map(({ id, path }) => [id, realStateOf(path, { withDigest: false })])));
      this.#remove(done);
    });
    const toReport = outcomes.filter(({ problems }) => problems.length > 0);
    for (const outcome of toReport.slice(0, MOST_PROBLEMS)) this.#report(outcome.change, outcome);
    const left = outcomes.length - done.length;
    this.print([`Kept ${count(filesIn(done).length, "change")}.${left > 0 ? ` Still pending: ${left}.` : ""}`]);
    if (left > 0) process.exitCode = 1;
    // The guard shows only the home's dot files, apart from what is pending.
    const hidden = filesIn(done).find(({ path, kind }) => kind !== "deletion" && this.#isHiddenByGuard(path));
    if (hidden) this.print([`To let a guarded agent see it again: envgate allow ${shellWord(hidden.path)}`]);
  }

  askAbout(groups: readonly Group[]): void {
    for (const group of groups) {
      const isOneFile = filesIn(group.changes).length === 1;
      const lines = isOneFile ? this.differences(group.changes) : [];
      this.print(["", ...(isOneFile && lines.length <= MOST_LINES_UNASKED ? lines : [this.lineOf(group).trim()])]);
      const canKeep = !filesIn(group.changes).some(obstacleTo) || !isOneFile;
      const question = `${canKeep ? "Keep it? [y]es," : "What now?"} [N]ot now, [d]iscard, [s]how, [q]uit:`;
      let answer = ask(question);
      for (; answer?.startsWith("s"); answer = ask(question)) this.print(this.differences(group.changes));
      if (answer === undefined || answer.startsWith("q")) return;
      if (/^y(es)?$/.test(answer)) this.keep(group.changes);
      if (/^d(iscard)?$/.test(answer)) this.discard(group.changes);
    }
  }
}

function checkUsage(names: readonly string[], { all, discard }: KeepOptions): void {
  if (all && names.length > 0) throw new UserError("--all takes no path.", "Leave out one or the other.");
  if (discard && !all && names.length === 0)
    throw new UserError("--discard needs a path.", "To discard everything: envgate keep --discard --all");
  if (names.includes("")) throw new UserError("a path is empty.", "To list the changes: envgate keep");
}

function chosen(review: Review, changes: readonly PendingChange[], names: readonly string[], isDiscard: boolean) {
  const paths = names.map((name) => {
    const path = expandPath(review.host, name, review.host.cwd);
    const spellings = [path, join(resolveAhead(dirname(path)).real, basename(path)), resolveAhead(path).real];
    const found = spellings.find((it) => changes.some((change) => isUnder(it, change.path)));
    if (found) return found;
    throw new UserError(`no change to ${name} is pending in this project.`, "To list the changes: envgate keep");
  });
  const all = changesAt(changes, paths);
  return isDiscard ? all.filter((change) => paths.some((path) => isUnder(path, change.path))) : all;
}

export async function keep(names: readonly string[], options: KeepOptions): Promise<void> {
  const host = readHost();
  refuseInsideAgent(agentMarker(host), "keep");
  checkUsage(names, options);
  const { profile, configuration } = selectProfile(host, {}, await loadConfiguration(host, {}));
  const home = resolveAhead(host.home).real;
  const candidates = realPaths([repositoryRoot(host), configuration.root, host.cwd]);
  const project = candidates.find((folder) => !isUnder(folder, home)) ?? home;
  const store = new PendingStore(stateFolder(host), project);
  const recorder = new AuditRecorder(profile as typeof profile & AuditSettings, store.stateFolder, randomHex(8));
  const review = new Review(host, home, store, recorder);

  await saveAbandonedRuns(store);
  if (Run.inStore(store).some((run) => run.isOpen && !run.isAbandoned))
    say("a guarded launch is running here. What it writes in your home is listed once it ends.");
  const setAside = setAsideFiles(store.stateFolder, project, home);
  const all = [...store.list(), ...setAside];
  const changes = names.length > 0 ? chosen(review, all, names, options.discard === true) : all;
  if (changes.length === 0) {
    const others = projectsWithChanges(store.stateFolder).filter((it) => entryAt(it));
    const elsewhere = others.length > 0 ? [`Changes are pending in ${listOf(others.map(review.nameOf), 5)}.`] : [];
    return review.print(["Nothing is pending in this project.", ...elsewhere]);
  }
  if (options.diff) return review.print(review.differences(changes));
  if (options.discard) return review.discard(changes);
  if (options.all || names.length > 0) return review.keep(changes);
  const groups = review.groups(changes);
  review.print([`Pending in ${review.nameOf(project)}:`, ...groups.map((group) => review.lineOf(group))]);
  if (isTerminal(0) && isTerminal(1)) review.askAbout(groups);
  else review.print(["To look: envgate keep --diff. To keep: envgate keep PATH, or --all. To drop, add --discard."]);
}
