// An idle process that holds a user and a mount namespace open, and a network if one is wanted. The sandbox starts
// inside them. Ubuntu's AppArmor profile denies capabilities to all that bubblewrap starts, so the holder has none:
// a program gains them by entering with nsenter.
import { mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { emptyEnv } from "../../../policy/env-builder";
import { startProcess } from "../../../system/spawn";
import type { LaunchContext } from "../../launch-context";
import { cannotStart, requireSystemProgram } from "../bubblewrap";
import type { Layout } from "../layout";

export interface Holder {
  readonly pid: number;
  /** Only the holder's namespace has its content. A mount in it stays out of the sandbox. */
  readonly staging: string;
  /** The same, but a mount in it reaches each sandbox that was given that place. `host` in it is the machine's root. */
  readonly shared: string;
  /** The holder's root folder, as envgate reaches it. */
  readonly root: string;
  /** The command that runs another in the holder's namespaces. */
  readonly enter: readonly string[];
  /** False where a security policy denies mounts to a program that enters. */
  readonly canMount: boolean;
  /** Runs mount or umount there, with `descriptors` as 3, 4 and so on. Gives its complaint, or undefined. */
  run(
    program: "mount" | "umount",
    args: readonly string[],
    descriptors?: readonly number[],
  ): Promise<string | undefined>;
  /** Ends the holder. Its mounts last until the sandbox has ended too. */
  close(): Promise<void>;
}

function complaintOf(argv: readonly string[], descriptors: readonly number[]): Promise<string | undefined> {
  const invocation = { program: argv[0] ?? "", argv, env: emptyEnv(), cwd: "/" };
  const child = startProcess(invocation, ["ignore", "ignore", "pipe", ...descriptors], true);
  let text = "";
  child.stderr?.on("data", (chunk: Buffer) => (text += chunk));
  return new Promise((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("close", (code) => resolve(code === 0 ? undefined : text.split("\n")[0]));
  });
}

export async function startHolder(layout: Layout, hasNetwork: boolean, launch: LaunchContext): Promise<Holder> {
  const find = (name: string): string => requireSystemProgram(launch.facts.host, layout.trustedPath, name);
  const programs = { nsenter: find("nsenter"), mount: find("mount"), umount: find("umount") };
  const staging = realpathSync(mkdtempSync(join(launch.folder(), "holder-")));
  const shared = join(staging, "shared");
  const argv = [
    ...["bwrap", "--unshare-user", "--uid", "0", "--gid", "0", "--cap-drop", "ALL", "--die-with-parent"],
    ...(hasNetwork ? ["--unshare-net"] : []),
    ...["--dev-bind", "/", "/", "--tmpfs", staging, "--tmpfs", shared, "--dev-bind", "/", join(shared, "host")],
    ...["--", "/bin/sh", "-c", "echo $$; read -r line"],
  ];
  // Detached, or the terminal's Ctrl-C would end it.
  const invocation = { program: layout.bubblewrap, argv, env: emptyEnv(), cwd: "/" };
  const child = startProcess(invocation, ["pipe", "pipe", "ignore"], true);
  const ended = new Promise<void>((resolve) => child.on("error", () => resolve()).on("exit", () => resolve()));
  function close(): Promise<void> {
    child.stdin?.destroy();
    return ended;
  }
  launch.supervisor.defer(close);
  const pid = await new Promise<number>((resolve, reject) => {
    child.stdout?.once("data", (line: Buffer) => resolve(Number(line)));
    void ended.then(() => reject(cannotStart()));
  });
  const namespaces = ["--user", "--mount", ...(hasNetwork ? ["--net"] : [])];
  const enter = [programs.nsenter, `--target=${pid}`, ...namespaces, "--preserve-credentials", "--"];
  const run: Holder["run"] = (program, args, descriptors = []) =>
    complaintOf([...enter, programs[program], "--no-mtab", "--no-canonicalize", ...args], descriptors);
  const canMount = (await run("mount", ["--make-rshared", shared])) === undefined;
  return { pid, staging, shared, root: `/proc/${pid}/root`, enter, canMount, run, close };
}
