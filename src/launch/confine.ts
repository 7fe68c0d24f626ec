// Runs things inside the sandbox, and sees to what must be done once it is gone.
import { existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createLaunchFolder } from "../home/launch-folder";
import { emptyEnv } from "../policy/environment";
import { UserError } from "../policy/errors";
import type { LaunchFacts } from "../policy/facts";
import { bubblewrapCommand, isWritable, type Layout, type Mount } from "../policy/sandbox";
import { resolveLinks } from "../sandbox/links";
import { type Inventory, tidy } from "../sandbox/quarantine";
import { terminalFilter } from "../sandbox/seccomp";
import type { HelperRunner } from "../system/helper";
import { procStat } from "../system/host";
import type { Invocation, Outcome } from "../system/spawn";
import type { RunOptions, Supervisor } from "./supervisor";

/** A supervisor's two ways of starting a process, inside the sandbox. */
export interface Jail {
  run(invocation: Invocation, options: RunOptions): Promise<Outcome>;
  readonly runHelper: HelperRunner;
}

const cannotStart = (): UserError =>
  new UserError(
    "bubblewrap could not set the sandbox up, so nothing was launched.",
    "It needs user namespaces and GNU env. The isolated profile is the nearest choice.",
  );

function layoutOf({ layout }: LaunchFacts): Layout {
  if (!layout) throw cannotStart();
  return layout;
}

/** Whether the agent could change what this path is, or leads to. */
export function isAgentsToChange(facts: LaunchFacts, path: string): boolean {
  const resolved = resolveLinks(path);
  return [resolved?.real ?? path, ...(resolved?.links.map((link) => link.path) ?? [])].some((it) =>
    isWritable(layoutOf(facts).mounts, it),
  );
}

/** envgate's helpers run outside the sandbox, so they come from no folder that the agent can write, and start in none. */
export function forHelpers(facts: LaunchFacts): LaunchFacts {
  const { host, profile, root } = facts;
  const commands = Object.values(profile.secrets).flatMap(({ command }) => command ?? []);
  for (const word of [...commands, ...(profile.scan.enabled ? [profile.scan.path] : [])]) {
    const path = word.startsWith("/") ? word : join(root, word);
    if (!existsSync(path) || !isAgentsToChange(facts, path) || !/[./]/.test(word)) continue;
    throw new UserError(
      `${path} would run outside the sandbox, and the agent can change it.`,
      "Move it out of the project, or list it under sandbox.read.",
    );
  }
  const folders = (host.env.get("PATH") ?? "")
    .split(":")
    .filter((folder) => folder.startsWith("/") && !isAgentsToChange(facts, folder));
  return { ...facts, host: { ...host, env: new Map([...host.env, ["PATH", folders.join(":")]]) } };
}

function wrap(
  facts: LaunchFacts,
  mounts: readonly Mount[],
  { program, argv, env, cwd }: Invocation,
  more: string[],
): Invocation {
  if (program.includes("="))
    throw new UserError("the sandbox cannot start a program with = in its path.", "Rename its folder.");
  // Codex's own sandbox needs a user namespace, which root with no capabilities may not map.
  const user =
    process.getuid?.() === 0 && facts.recognition?.agent.id === "codex" ? ["--uid", "1000", "--gid", "1000"] : [];
  const confinement = {
    bubblewrap: layoutOf(facts).bubblewrap,
    mounts,
    cwd: cwd ?? facts.host.cwd,
    options: [...user, ...more],
  };
  const command = bubblewrapCommand(confinement, [program, ...argv.slice(1)], env);
  return { ...command, program: command.argv[0] ?? "", cwd: "/" };
}

/** A helper has no terminal to push keys into, so it needs no filter. */
function helperRunner(facts: LaunchFacts, mounts: readonly Mount[], supervisor: Supervisor): HelperRunner {
  return async (invocation, options) => {
    const result = await supervisor.runHelper(wrap(facts, mounts, invocation, []), options);
    if (!result.failure) return result;
    const trial = wrap(facts, mounts, { program: "/usr/bin/env", argv: ["env"], env: emptyEnv() }, []);
    if ((await supervisor.runHelper(trial, { timeoutSeconds: 10 })).failure) throw cannotStart();
    return result;
  };
}

const guardedSupervisors = new WeakSet<Supervisor>();

/** Takes stock once, before anything runs inside, and tidies when the launch ends, however it ends. */
function guardProject(facts: LaunchFacts, supervisor: Supervisor, folder: () => string): void {
  if (guardedSupervisors.has(supervisor)) return;
  guardedSupervisors.add(supervisor);
  const { roots, guarded, mounts } = layoutOf(facts);
  const hidden = mounts.filter(
    ({ kind, path }) => kind === "hide-folder" && !roots.some((root) => root.startsWith(`${path}/`)),
  );
  const inventory: Inventory = { roots, guarded, hidden: hidden.map(({ path }) => path) };
  const file = join(folder(), "inventory.json");
  writeFileSync(file, JSON.stringify(inventory));
  supervisor.ifKilled([facts.self.node, join(facts.self.dist, "../bin/envgate.js"), "__tidy", file]);
  supervisor.defer(() => tidy(inventory));
}

/** `init_script` runs inside too, since the agent can edit what it sources. */
export function scriptRunner(facts: LaunchFacts, supervisor: Supervisor): HelperRunner {
  guardProject(facts, supervisor, () => {
    const { path, dispose } = createLaunchFolder(join(facts.places.cache, "launches"));
    supervisor.defer(dispose);
    return path;
  });
  return helperRunner(facts, layoutOf(facts).mounts, supervisor);
}

const isRunning = (pid: number): boolean => !["Z", undefined].includes(procStat(pid)?.(3));

function firstChildOf(pid: number): number | undefined {
  try {
    return Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, "latin1"), 10) || undefined;
  } catch {
    return undefined;
  }
}

export function confine(facts: LaunchFacts, mounts: readonly Mount[], folder: string, supervisor: Supervisor): Jail {
  guardProject(facts, supervisor, () => folder);

  async function run(invocation: Invocation, options: RunOptions): Promise<Outcome> {
    const [filterFile, statusFile] = [join(folder, "filter"), join(folder, "status")];
    writeFileSync(filterFile, terminalFilter(process.arch) ?? "");
    const [filter, status] = [openSync(filterFile, "r"), openSync(statusFile, "w")];
    const initPid = (): number => Number(/"child-pid": (\d+)/.exec(readFileSync(statusFile, "latin1"))?.[1]);
    // What the command left running dies with the sandbox's first process. Only then is the project at rest.
    supervisor.defer(async () => {
      const pid = initPid();
      while (pid && isRunning(pid)) await sleep(1);
    });
    const wrapped = wrap(facts, mounts, invocation, ["--seccomp", String(filter), "--json-status-fd", String(status)]);
    const descriptors = [...options.descriptors, filter, status];
    const outcome = await supervisor.run(wrapped, { ...options, descriptors, inner: () => firstChildOf(initPid()) });
    if (!outcome.signal && !readFileSync(statusFile, "latin1").includes("exit-code")) throw cannotStart();
    return outcome;
  }

  return { run, runHelper: helperRunner(facts, mounts, supervisor) };
}
