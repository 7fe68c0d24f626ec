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

export class SandboxStatus {
  constructor(readonly file: string) {}

  #firstProcess(): number {
    return Number(/"child-pid": (\d+)/.exec(readFileSync(this.file, "latin1"))?.[1]);
  }

  /** Undefined until the command runs. */
  commandPid(): number | undefined {
    return firstChildOf(this.#firstProcess());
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
