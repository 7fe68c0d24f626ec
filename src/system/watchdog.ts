import { emptyEnv } from "../policy/env-builder";
import { killOrphans } from "./orphans";
import { type ChildProcess, signalProcess, startProcess, type Watch } from "./spawn";

// Each line replaces the list of processes and of marks. The pipe closes when envgate dies, however it dies.
const SCRIPT = `while IFS=: read -r a b; do targets=$a marks=$b; done
[ -z "$targets" ] || kill -s KILL -- $targets
[ -z "$marks$3" ] || exec "$1" "$2" __cleanup \${3:+"--inventory=$3"} $marks`;

/** A process that is over by then is not worth a second one to watch it. */
const DELAY_MS = 20;

/** Ends a launch's processes if envgate itself is killed outright. On Windows, Node's job object does that. */
export class Watchdog {
  readonly #watched = new Set<{ target: number | undefined; mark: string | undefined }>();
  #shell: ChildProcess | undefined;
  #inventory = "";

  readonly watch: Watch = (target, mark) => {
    const entry = { target, mark };
    this.#watched.add(entry);
    const timer = setTimeout(() => this.#tell(), DELAY_MS);
    return () => {
      clearTimeout(timer);
      this.#watched.delete(entry);
      if (this.#shell) this.#tell();
    };
  };

  /** Starts watching at once, and has a sandbox's project checked against this file last. */
  setCleanupManifest(inventory: string): void {
    this.#shell?.kill("SIGKILL");
    this.#shell = undefined;
    this.#inventory = inventory;
    this.#tell();
  }

  #tell(): void {
    if (process.platform === "win32") return;
    if (!this.#shell) {
      const invocation = {
        program: "/bin/sh",
        argv: [
          "envgate-watchdog",
          "-c",
          SCRIPT,
          "sh",
          process.execPath,
          `${__dirname}/../bin/envgate.js`,
          this.#inventory,
        ],
        env: emptyEnv(),
        cwd: "/",
      };
      this.#shell = startProcess(invocation, ["pipe", "ignore", this.#inventory ? 2 : "ignore"], true).on(
        "error",
        () => {},
      );
      this.#shell.stdin?.on("error", () => {});
    }
    const all = (key: "target" | "mark"): string => [...this.#watched].flatMap((it) => it[key] ?? []).join(" ");
    this.#shell.stdin?.write(`${all("target")}:${all("mark")}\n`);
  }

  killAll(): void {
    for (const { target, mark } of this.#watched) {
      if (mark) killOrphans(mark);
      signalProcess(target, "SIGKILL");
    }
  }

  /** Waits for its end, or a command that replaced envgate would find a zombie among its children. */
  async dismiss(): Promise<void> {
    const shell = this.#shell;
    this.#shell = undefined;
    if (shell?.kill("SIGKILL")) await new Promise((resolve) => shell.once("exit", resolve));
  }
}
