import { emptyEnv } from "../policy/env-builder";
import { killOrphans } from "./orphans";
import { type ChildProcess, signalProcess, startProcess, type Watch } from "./spawn";

// Each line replaces the list of processes and of tags. The pipe closes when envgate dies, however it dies.
const SCRIPT = `while IFS=: read -r a b; do targets=$a tags=$b; done
[ -z "$targets" ] || kill -s KILL -- $targets
[ -z "$tags$3" ] || exec "$1" "$2" __cleanup \${3:+"--manifest=$3"} $tags`;

function startShell(manifest: string): ChildProcess {
  const args = [process.execPath, `${__dirname}/../bin/envgate.js`, manifest];
  // Under any name but sh, bash reads ~/.bashrc when its input is a socket, as Node's pipes are.
  const argv = ["sh", "-c", SCRIPT, "envgate-watchdog", ...args];
  const invocation = { program: "/bin/sh", argv, env: emptyEnv(), cwd: "/" };
  const shell = startProcess(invocation, ["pipe", "ignore", manifest ? 2 : "ignore"], true);
  shell.on("error", () => {});
  shell.stdin?.on("error", () => {});
  return shell;
}

/** Ends a launch's processes if envgate itself is killed outright. On Windows, bin/run-batch.js and Node do that. */
export class Watchdog {
  readonly #watched = new Set<{ target: number | undefined; tag: string | undefined }>();
  #shell: ChildProcess | undefined;
  #manifest = "";
  #isDismissed = false;

  readonly watch: Watch = (target, tag) => {
    const entry = { target, tag };
    this.#watched.add(entry);
    this.#tell();
    return () => {
      this.#watched.delete(entry);
      this.#tell();
    };
  };

  /** Has a sandbox's project checked against this file last. */
  setCleanupManifest(manifest: string): void {
    const earlier = this.#shell;
    this.#shell = undefined;
    this.#manifest = manifest;
    this.#tell();
    earlier?.kill("SIGKILL");
  }

  #tell(): void {
    if (process.platform === "win32" || this.#isDismissed) return;
    this.#shell ??= startShell(this.#manifest);
    const all = (key: "target" | "tag"): string => [...this.#watched].flatMap((it) => it[key] ?? []).join(" ");
    this.#shell.stdin?.write(`${all("target")}:${all("tag")}\n`);
  }

  killAll(): void {
    for (const { target, tag } of this.#watched) {
      // Before, while its descendants can be traced to it, and after, for one that it started in between.
      if (tag) killOrphans(tag);
      signalProcess(target, "SIGKILL");
      if (tag) killOrphans(tag);
    }
  }

  /** Waits for its end, or it would stay as a zombie in a container whose first process reaps nothing. */
  async dismiss(): Promise<void> {
    const shell = this.#shell;
    this.#shell = undefined;
    this.#isDismissed = true;
    if (shell?.kill("SIGKILL")) await new Promise((resolve) => shell.once("exit", resolve));
  }
}
