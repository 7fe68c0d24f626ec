// Finds the processes that killing a process group misses. Where there is no /proc, it finds none.
import { readlinkSync } from "node:fs";
import { listFolder, realPathOf } from "./files";
import { procStat } from "./host";
import { signalProcess } from "./spawn";

const [PARENT, GROUP, SESSION, TERMINAL, START_TIME] = [4, 5, 6, 7, 22];

interface Running {
  readonly pid: number;
  readonly field: (number: number) => number;
}

/** Notes the processes that pass the test, with their descendants, and returns the function that kills them. */
function note(test: (candidate: Running) => boolean): () => void {
  const all = listFolder("/proc")
    .map(Number)
    .flatMap((pid): Running | [] => {
      const stat = pid > 0 && pid !== process.pid ? procStat(pid) : undefined;
      return stat ? { pid, field: (number) => Number(stat(number)) } : [];
    });
  const found = new Set(all.filter(test));
  for (const { pid } of found) for (const other of all) if (other.field(PARENT) === pid) found.add(other);
  return () => {
    // By now the id may be another process's.
    for (const { pid, field } of found)
      if (Number(procStat(pid)?.(START_TIME)) === field(START_TIME)) signalProcess(pid, "SIGKILL");
  };
}

/** Call it while the parent runs: once that is gone, nothing leads to them. */
export const noteDescendants = (parent: number): (() => void) => note(({ field }) => field(PARENT) === parent);

/** As `kill -9`, and for a single process its descendants too. A negative number is a process group. */
export function killTree(target: number): void {
  const killDescendants = target > 0 ? noteDescendants(target) : undefined;
  signalProcess(target, "SIGKILL");
  killDescendants?.();
}

function workingDirectoryOf(pid: number): string {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return "";
  }
}

/** For a folder that was made for one program. A process with a terminal is the user's, having a look. */
export function killProcessesIn(folder: string): void {
  const real = realPathOf(folder);
  if (real === undefined) return;
  note(({ pid, field }) => field(TERMINAL) === 0 && `${workingDirectoryOf(pid)}/`.startsWith(`${real}/`))();
}

/**
 * Returns the function that kills the orphans that have appeared by then in a process group that envgate leads.
 * Older ones, and those in another's group, could be anyone's.
 */
export function watchForOrphans(): () => void {
  const older = new Set(listFolder("/proc").map(Number));
  const isAdopted = ({ field }: Running): boolean => Number(procStat(field(PARENT))?.(SESSION)) !== field(SESSION);
  return () => note((it) => !older.has(it.pid) && it.field(GROUP) === process.pid && isAdopted(it))();
}
