// Finds what a helper started, even a daemon that left its process group and its parent: it inherits a tag in its
// environment. Where there is no /proc, nothing is found.
import { readFileSync } from "node:fs";
import { orUndefined } from "../base/errors";
import type { ChildEnv } from "../policy/env-builder";
import { listFolder } from "./files";
import { hasOwnProc, procStat } from "./host";
import { randomHex } from "./random";
import { signalProcess } from "./spawn";

export const HELPER_ID = "ENVGATE_HELPER_ID";
const LAUNCH_ID = "ENVGATE_LAUNCH";

const PARENT = 4;
const TERMINAL = 7;
const START_TIME = 22;

/** A process that forks can outrun one pass. */
const MOST_PASSES = 10;

interface Running {
  readonly pid: number;
  readonly parent: number;
  readonly terminal: number;
  readonly start: number;
}

function describe(pid: number): Running {
  const stat = procStat(pid);
  const field = (number: number): number => Number(stat?.(number) ?? -1);
  return { pid, parent: field(PARENT), terminal: field(TERMINAL), start: field(START_TIME) };
}

/** A tag holds envgate's start time and terminal, for the watchdog knows neither. */
function tagFor(id: string): string {
  const { start, terminal } = describe(process.pid);
  return `${Math.max(start, 0)}.${terminal}.${id}`;
}

export const newHelperId = (): string => tagFor(randomHex(8));

/** A command needs no variable of its own for this: the launch's id is in its environment already. */
export function commandTag(env: ChildEnv): string | undefined {
  const id = env[LAUNCH_ID];
  return id && tagFor(id);
}

function hasTag(pid: number, tag: string): boolean {
  const environment = orUndefined(() => readFileSync(`/proc/${pid}/environ`)) ?? "";
  return environment.includes(`${HELPER_ID}=${tag}\0`) || environment.includes(`${LAUNCH_ID}=${tag.split(".")[2]}\0`);
}

/** The seeds, and every process that a chain of `leadsTo` reaches from them. */
function reachableFrom(
  all: Running[],
  seeds: Running[],
  leadsTo: (from: Running, to: Running) => boolean,
): Set<Running> {
  const reached = new Set(seeds);
  for (const from of reached) for (const to of all) if (leadsTo(from, to)) reached.add(to);
  return reached;
}

const isParentOf = (parent: Running, child: Running): boolean => child.parent === parent.pid;

function findOrphans(tag: string, root?: number): Running[] {
  if (!hasOwnProc()) return [];
  const [start = Number.NaN, terminal] = tag.split(".").map(Number);
  // The environment of an older process is never read.
  const younger = listFolder("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && pid !== process.pid)
    .map(describe)
    .filter((it) => it.start >= start);
  const tagged = younger.filter(({ pid }) => pid === root || hasTag(pid, tag));
  const found = [...reachableFrom(younger, tagged, isParentOf)];
  // The user may be at work in a terminal that a daemon such as tmux has opened.
  const withTerminal = found.filter((it) => it.terminal > 0 && it.terminal !== terminal);
  const spared = [
    reachableFrom(found, withTerminal, isParentOf),
    reachableFrom(found, withTerminal, (from, to) => isParentOf(to, from)),
  ];
  return found.filter((it) => !spared.some((set) => set.has(it)));
}

function kill(orphans: readonly Running[]): void {
  // By now the id may be another process's.
  for (const { pid, start } of orphans) if (describe(pid).start === start) signalProcess(pid, "SIGKILL");
}

/** Kills the processes that carry a tag, with their descendants. */
export function killOrphans(tag: string): void {
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const orphans = findOrphans(tag);
    if (orphans.length === 0) return;
    kill(orphans);
  }
}

/** For descendants that have lost the tag: only a running parent leads to them. Returns the function that kills them. */
export function noteOrphans(tag: string, parent: number): () => void {
  const orphans = findOrphans(tag, parent);
  return () => kill(orphans);
}
