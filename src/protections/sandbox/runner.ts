// Runs processes inside the sandbox.

import { openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/errors";
import { emptyEnv } from "../../policy/env-builder";
import { warn } from "../../system/messages";
import { pathBytes } from "../../system/path-bytes";
import type { Invocation } from "../../system/spawn";
import type { Runner } from "../../system/supervisor";
import type { LaunchFacts } from "../facts";
import type { LaunchContext } from "../launch-context";
import { cannotStart, findSystemProgram } from "./bubblewrap";
import { type BubblewrapOptions, bubblewrapCommand } from "./bubblewrap-command";
import { applyEdits } from "./edits";
import { Covers } from "./edits/covers";
import { type Holder, startHolder } from "./holder/holder";
import { SharedMounts } from "./holder/shared-mounts";
import type { Layout } from "./layout";
import { FIXED_MOUNTS, type LiveMountsUser, liveMountsUsers, recordFixedMounts, useLiveMounts } from "./live-mounts";
import { type Mount, mountsFor } from "./mounts";
import type { ForwardedPorts } from "./network/namespace";
import type { SandboxPlan } from "./plan";
import { type RunningSandbox, runningSandbox } from "./running";
import { systemCallFilter } from "./seccomp";
import { findSignalReset } from "./signal-reset";
import { sshConfigMounts } from "./ssh-config";
import { SandboxStatus } from "./status";

type Mounting = Pick<BubblewrapOptions, "mounts" | "overlays">;

/** Root with no capabilities may not map a user namespace, which an agent's own sandbox can need. */
function userOptions({ recognition }: LaunchFacts): string[] {
  const isRoot = process.getuid?.() === 0;
  if (isRoot && recognition?.agent.needsUserNamespace) return ["--uid", "1000", "--gid", "1000"];
  return ["--uid", `${process.getuid?.()}`, "--gid", `${process.getgid?.()}`];
}

export function sandboxRunner(layout: Layout, plan: SandboxPlan | undefined, launch: LaunchContext): Runner {
  const { facts, supervisor } = launch;
  const view = plan?.view ?? layout.view;
  let status: SandboxStatus | undefined;
  let changeable: Pick<RunningSandbox, "edits" | "covers" | "mounts"> | undefined;
  const sandboxPid = (): number | undefined => status?.runningPid();

  async function prepareNetwork(holder: Holder): Promise<ForwardedPorts | undefined> {
    if (!plan?.network) return undefined;
    const { openNetwork } = await import("./network/namespace");
    return openNetwork(holder, plan.network, findSystemProgram(facts.host, layout.trustedPath, "ip"), launch);
  }

  async function prepareMounts(env: Invocation["env"], role: "command" | "helper"): Promise<Mounting> {
    layout.inventory.saveVerdicts();
    if (!layout.guard) return { mounts: mountsFor(view, env, launch.folder(), new Map()), overlays: undefined };
    const { prepareOverlays } = await import("./guard/overlays");
    const { beginAgentRun, makeAgentFolders } = await import("./guard/agent/start");
    const { agent } = layout.guard;
    if (agent) makeAgentFolders(agent);
    const overlays = await prepareOverlays(layout, view, env, role, launch);
    const mounts = mountsFor(overlays.view, env, launch.folder(), overlays.sources);
    if (agent) mounts.push(...beginAgentRun(agent, overlays.uppers, layout.bubblewrap, launch));
    return { mounts, overlays };
  }

  /** Only the command may edit the copies. A helper reads them. */
  function allowEdits(mounts: readonly Mount[]): readonly Mount[] {
    const edits = applyEdits(layout, mounts, launch);
    useLiveMounts(launch, (live) => {
      const covers = live && new Covers(layout, live, launch, edits.add, sandboxPid);
      covers?.start(mounts);
      changeable = { edits, covers, mounts: live instanceof SharedMounts ? live : undefined };
    });
    return mounts.map((mount) => (mount.editable ? { ...mount, kind: "write" } : mount));
  }

  function saveFilter(): string {
    const file = join(launch.folder(), "filter");
    writeFileSync(file, systemCallFilter(process.arch) ?? "");
    return file;
  }

  function saveScript(text: string): string {
    const file = join(launch.folder(), "sandbox.sh");
    writeFileSync(file, pathBytes(text));
    return file;
  }

  /** Mounts the overlays in the holder, and hands out its live mounts. Where it cannot mount, bubblewrap does it all. */
  async function shareMounts(holder: Holder, planned: Mounting, users: readonly LiveMountsUser[]): Promise<Mounting> {
    const shared = holder.canMount ? new SharedMounts(holder, planned.mounts, launch.folder()) : undefined;
    // The overlays are unmounted before anything reads or removes their folders.
    supervisor.defer(async () => {
      await shared?.close();
      await holder.close();
    });
    if (shared && planned.overlays && !(await shared.mountOverlays(planned.overlays))) throw cannotStart();
    for (const user of users) await user(shared);
    return shared ? { mounts: await shared.start(), overlays: undefined } : planned;
  }

  async function wrap(
    { program, argv, env, cwd = facts.host.cwd }: Invocation,
    role: "command" | "helper",
    moreOptions: string[] = [],
  ): Promise<Invocation> {
    if (program.includes("="))
      throw new UserError("the sandbox cannot start a program with = in its path.", "Rename its folder.");
    // init_script runs before the proxy does, so under an allowlist it has no network at all.
    const offline = facts.profile.traits.hasAllowlist && !plan?.network ? ["--unshare-net"] : [];
    const options = [...userOptions(facts), ...offline, ...moreOptions];
    const starting = startHolder(layout, plan?.network !== undefined, launch);
    const preparing = Promise.all([starting, prepareMounts(env, role)]).then(async ([holder, ofView]) => {
      const allowed = plan?.network && launch.allowedHosts;
      const resolver = allowed ? (await import("./network/names")).resolverMounts(allowed, launch.folder()) : [];
      const prepared = {
        ...ofView,
        mounts: [...ofView.mounts, ...sshConfigMounts(view, launch.folder()), ...resolver],
      };
      if (role === "helper") return shareMounts(holder, prepared, []);
      const mounts = allowEdits(prepared.mounts);
      recordFixedMounts(facts, !holder.canMount);
      if (!holder.canMount) warn(FIXED_MOUNTS);
      return shareMounts(holder, { ...prepared, mounts }, liveMountsUsers(launch));
    });
    const [holder, mounting, signalReset, ports] = await Promise.all([
      starting,
      preparing,
      findSignalReset(),
      starting.then(prepareNetwork),
    ]);
    if (role === "command" && changeable) runningSandbox(launch).resolve({ ...changeable, layout, view, ports });
    const enter = holder.canMount || plan?.network ? holder.enter : [];
    const sandbox = {
      bubblewrap: layout.bubblewrap,
      ...mounting,
      enter,
      cwd,
      options,
      saveScript,
      signalReset,
      filterFile: role === "helper" ? saveFilter() : undefined,
    };
    const command = bubblewrapCommand(sandbox, [program, ...argv.slice(1)], env);
    return { ...command, program: command.argv[0] ?? "", cwd: "/" };
  }

  return {
    async run(invocation, options) {
      const filterFd = openSync(saveFilter(), "r");
      const current = new SandboxStatus(join(launch.folder(), "status"));
      const statusFd = openSync(current.file, "w");
      status = current;
      const descriptorOptions = ["--seccomp", `${filterFd}`, "--json-status-fd", `${statusFd}`];
      const wrapped = await wrap(invocation, "command", descriptorOptions);
      supervisor.defer(() => current.untilEmpty());
      const descriptors = [...options.descriptors, filterFd, statusFd];
      const outcome = await supervisor.run(wrapped, { ...options, descriptors, inner: () => current.commandPid() });
      if (!outcome.signal && !current.commandHasExited()) throw cannotStart();
      return outcome;
    },

    async runHelper(invocation, options) {
      const result = await supervisor.runHelper(await wrap(invocation, "helper"), options);
      if (!result.failure) return result;
      // A program that cannot fail tells a broken sandbox from a failed helper.
      const trial = await wrap({ program: "/usr/bin/env", argv: ["env"], env: emptyEnv() }, "helper");
      const trialResult = await supervisor.runHelper(trial, { timeoutSeconds: 10 });
      if (trialResult.failure) throw cannotStart();
      return result;
    },
  };
}
