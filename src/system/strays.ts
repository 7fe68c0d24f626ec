// Finds what a helper started, even a daemon that left its process group and its parent: it inherits a mark in its
// environment. Where there is no /proc, nothing is found.
import { readFileSync } from "node:fs";
import { listFolder } from "./files";
import { procStat } from "./host";
import { randomHex } from "./random";
import { signalProcess } from "./spawn";

export const MARK = "ENVGATE_HELPER_ID";

const PARENT = 4;
const START_TIME = 22;

/** It opens with envgate's start time, so that the environment of an older process is never read. */
export const newMark = (): string => `${procStat("self")?.(START_TIME) ?? 0}-${randomHex(8)}`;

function carries(pid: number, mark: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(`${MARK}=${mark}\0`);
  } catch {
    return false;
  }
}

/**
 * Notes the processes that carry a mark, with their descendants, and returns the function that kills them.
 * A descendant that has lost the mark can be found only while its parent runs.
 */
export function noteStrays(mark: string): () => void {
  const younger = listFolder("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && pid !== process.pid)
    .map((pid) => ({ pid, stat: procStat(pid) }))
    .filter(({ stat }) => Number(stat?.(START_TIME)) >= Number.parseInt(mark, 10));
  const found = new Set(younger.filter(({ pid }) => carries(pid, mark)));
  for (const { pid } of found) for (const other of younger) if (Number(other.stat?.(PARENT)) === pid) found.add(other);
  return () => {
    // By now the id may be another process's.
    for (const { pid, stat } of found)
      if (procStat(pid)?.(START_TIME) === stat?.(START_TIME)) signalProcess(pid, "SIGKILL");
  };
}

export const killStrays = (mark: string): void => noteStrays(mark)();
