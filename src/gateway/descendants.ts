import { readdirSync } from "node:fs";
import { procStat } from "../system/host";
import { signalProcess } from "../system/spawn";

const PARENT = 4;
const START_TIME = 22;

function processIds(): number[] {
  try {
    return readdirSync("/proc").map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}

/**
 * Notes a running process's descendants where there is a /proc, and returns the function that kills them.
 * Killing its group misses one that has a group of its own, and once the parent is gone nothing leads to it.
 */
export function noteDescendants(root: number): () => void {
  const all = processIds().map((pid) => ({ pid, stat: procStat(pid) }));
  const childrenOf = (parent: number) => all.filter(({ stat }) => Number(stat?.(PARENT)) === parent);
  const found = new Set(childrenOf(root));
  for (const { pid } of found) for (const child of childrenOf(pid)) found.add(child);
  return () => {
    // By now the id may be another process's.
    for (const { pid, stat } of found)
      if (procStat(pid)?.(START_TIME) === stat?.(START_TIME)) signalProcess(pid, "SIGKILL");
  };
}
