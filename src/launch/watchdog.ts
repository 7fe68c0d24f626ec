import { emptyEnv } from "../policy/environment";
import { type ChildProcess, startProcess } from "../system/spawn";
import { killTree } from "../system/strays";

// Each line replaces the list of processes. The pipe closes when envgate dies, however it dies.
const SCRIPT = 'while read -r line; do targets=$line; done; [ -z "$targets" ] || kill -s KILL -- $targets; "$@"';

/** A process that is over by then is not worth a second one to watch it. */
const DELAY_MS = 20;

/** Ends a launch's processes if envgate itself is killed outright. On Windows, Node's job object does that. */
export class Watchdog {
  readonly #targets = new Set<number>();
  #shell: ChildProcess | undefined;
  #last: readonly string[] = [];

  /** A negative number is a process group. Returns the function that stops watching it. */
  watch(target: number): () => void {
    this.#targets.add(target);
    const timer = setTimeout(() => this.#tell(), DELAY_MS);
    return () => {
      clearTimeout(timer);
      this.#targets.delete(target);
      if (this.#shell) this.#tell();
    };
  }

  /** Starts watching at once, and runs this last. */
  bequeath(argv: readonly string[]): void {
    this.#shell?.kill("SIGKILL");
    this.#shell = undefined;
    this.#last = argv;
    this.#tell();
  }

  #tell(): void {
    if (process.platform === "win32") return;
    if (!this.#shell) {
      const invocation = {
        program: "/bin/sh",
        argv: ["envgate-watchdog", "-c", SCRIPT, "sh", ...this.#last],
        env: emptyEnv(),
        cwd: "/",
      };
      this.#shell = startProcess(invocation, ["pipe", "ignore", this.#last.length > 0 ? 2 : "ignore"], true).on(
        "error",
        () => {},
      );
      this.#shell.stdin?.on("error", () => {});
    }
    this.#shell.stdin?.write(`${[...this.#targets].join(" ")}\n`);
  }

  killAll(): void {
    for (const target of this.#targets) killTree(target);
  }

  /** Waits for its end, or a command that replaced envgate would find a zombie among its children. */
  async dismiss(): Promise<void> {
    const shell = this.#shell;
    this.#shell = undefined;
    if (shell?.kill("SIGKILL")) await new Promise((resolve) => shell.once("exit", resolve));
  }
}
