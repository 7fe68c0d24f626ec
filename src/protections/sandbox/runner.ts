// Runs things inside the sandbox, and sees to what must be done once it is gone.

import { openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/errors";
import { expandPath } from "../../base/host";
import { secretSources } from "../../policy/profile";
import { statOf } from "../../system/files";
import type { HelperRunner } from "../../system/helper";
import { createLaunchFolder } from "../../system/launch-folder";
import type { Invocation, Outcome } from "../../system/spawn";
import type { RunOptions, Supervisor } from "../../system/supervisor";
import type { LaunchFacts } from "../facts";
import { cannotStart } from "./bubblewrap";
import { resolveLinks } from "./links";
import { isWritable, type Mount } from "./plan";
import { inventoryOf, tidy } from "./quarantine";
import { terminalFilter } from "./seccomp";
import { SandboxStatus } from "./status";
import { helperRunner, layoutOf, wrap } from "./wrap";

/** A supervisor's two ways of starting a process, inside the sandbox. */
export interface Jail {
  run(invocation: Invocation, options: RunOptions): Promise<Outcome>;
  readonly runHelper: HelperRunner;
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
  if (!profile.sandbox.enabled) return facts;
  const commands = [...secretSources(profile), ...Object.values(profile.tools)].flatMap(({ command }) => command ?? []);
  const programs = [profile.scan, profile.browser].flatMap(({ enabled, path }) => (enabled ? path : []));
  for (const word of [...commands, ...programs].filter((it) => /[./]/.test(it))) {
    // A folder is usually what the program works on, and not its code.
    const path = expandPath(host, word.replace(/^-[\w-]+=/, ""), root);
    if (!statOf(path)?.isFile() || !isAgentsToChange(facts, path)) continue;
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

const guardedSupervisors = new WeakSet<Supervisor>();

/** Takes stock once, before anything runs inside, and tidies when the launch ends, however it ends. */
function guardProject(facts: LaunchFacts, supervisor: Supervisor, folder: () => string): void {
  if (guardedSupervisors.has(supervisor)) return;
  guardedSupervisors.add(supervisor);
  const inventory = inventoryOf(layoutOf(facts));
  const file = join(folder(), "inventory.json");
  writeFileSync(file, JSON.stringify(inventory));
  supervisor.tidyIfKilled(file);
  supervisor.defer(() => tidy(inventory));
}

/** `init_script` runs inside too, since the agent can edit what it sources. */
export function scriptRunner(facts: LaunchFacts, supervisor: Supervisor): HelperRunner {
  guardProject(facts, supervisor, () => {
    const { path, dispose } = createLaunchFolder(join(facts.places.cache, "launches"));
    supervisor.defer(dispose);
    return path;
  });
  return helperRunner(facts, layoutOf(facts).mounts, supervisor.runHelper);
}

export function confine(facts: LaunchFacts, mounts: readonly Mount[], folder: string, supervisor: Supervisor): Jail {
  guardProject(facts, supervisor, () => folder);

  async function run(invocation: Invocation, options: RunOptions): Promise<Outcome> {
    const filterFile = join(folder, "filter");
    writeFileSync(filterFile, terminalFilter(process.arch) ?? "");
    const status = new SandboxStatus(join(folder, "status"));
    const [filterFd, statusFd] = [openSync(filterFile, "r"), openSync(status.file, "w")];
    supervisor.defer(() => status.untilEmpty());
    const wrapped = wrap(facts, mounts, invocation, ["--seccomp", `${filterFd}`, "--json-status-fd", `${statusFd}`]);
    const descriptors = [...options.descriptors, filterFd, statusFd];
    const outcome = await supervisor.run(wrapped, { ...options, descriptors, inner: () => status.commandPid() });
    if (!outcome.signal && !status.commandHasExited()) throw cannotStart();
    return outcome;
  }

  return { run, runHelper: helperRunner(facts, mounts, supervisor.runHelper) };
}
