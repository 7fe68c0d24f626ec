// What bubblewrap reports about a running sandbox through `--json-status-fd`.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { procStat } from "../../system/host";

const isRunning = (pid: number): boolean => !["Z", undefined].includes(procStat(pid)?.(3));

function firstChildOf(pid: number): number | undefined {
  try {
    return Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, "latin1"), 10) || undefined;
  } catch {
    return undefined;
  }
}

const SIGTERM_BIT = 1n << 14n;

/** bubblewrap and env ignore signals until env restores them, in order, so that SIGTERM is the last. */
function takesSignals(pid: number): boolean {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "latin1");
    const ignored = BigInt(`0x${/^SigIgn:\s*(\w+)/m.exec(status)?.[1]}`);
    return !/^Name:\s*(bwrap|env|perl)\n/.test(status) || (ignored & SIGTERM_BIT) === 0n;
  } catch {
    return false;
  }
}

export class SandboxStatus {
  constructor(readonly file: string) {}

  #firstProcess(): number {
    return Number(/"child-pid": (\d+)/.exec(readFileSync(this.file, "latin1"))?.[1]);
  }

  /** Undefined until the command runs. */
  commandPid(): number | undefined {
    const pid = firstChildOf(this.#firstProcess());
    return pid !== undefined && takesSignals(pid) ? pid : undefined;
  }

  /** The sandbox's first process, once its root folder is the sandbox's. */
  runningPid(): number | undefined {
    const pid = this.#firstProcess();
    return firstChildOf(pid) === undefined ? undefined : pid;
  }

  /** False if bubblewrap failed before it could start the command. */
  commandHasExited(): boolean {
    return readFileSync(this.file, "latin1").includes("exit-code");
  }

  /** What the command left running dies with the sandbox's first process. Only then is the project at rest. */
  async untilEmpty(): Promise<void> {
    const pid = this.#firstProcess();
    while (pid && isRunning(pid)) await sleep(1);
  }
}
