// Watches a changing set of folders, and runs work soon after a change, one run at a time.
import { type FSWatcher, watch } from "node:fs";
import { orUndefined } from "../../../base/errors";
import { identityOf } from "../project/file-state";

/** Finds what no watch reported, as where the system has none left. */
const POLL_MS = 2000;

export class Watcher {
  readonly #watches = new Map<string, FSWatcher | undefined>();
  readonly #poll = setInterval(() => this.soon(), POLL_MS).unref();
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> = Promise.resolve();
  #isStopped = false;

  /** `work` must not reject. */
  constructor(
    public delayMs: number,
    readonly work: () => Promise<void>,
    readonly onChange: (name: string) => void = () => this.soon(),
  ) {}

  /** Later changes do not put it off, or a busy writer could do so for ever. */
  soon(): void {
    if (this.#isStopped) return;
    this.#timer ??= setTimeout(() => {
      this.#running = this.#running.then(() => {
        this.#timer = undefined;
        return this.#isStopped ? undefined : this.work();
      });
    }, this.delayMs);
  }

  /** Whether any of the paths is new. A change there before this call was not seen. */
  follow(paths: Iterable<string>): boolean {
    const wanted = new Map([...paths].map((path) => [`${identityOf(path)} ${path}`, path]));
    for (const [key, watcher] of this.#watches) {
      if (wanted.has(key)) continue;
      watcher?.close();
      this.#watches.delete(key);
    }
    const added = this.#isStopped ? [] : [...wanted].filter(([key]) => !this.#watches.has(key));
    for (const [key, path] of added) {
      const start = (): FSWatcher => watch(path, (_event, name) => this.onChange(name ?? "")).on("error", () => {});
      this.#watches.set(key, orUndefined(start));
    }
    return added.length > 0;
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#poll);
    clearTimeout(this.#timer);
    this.follow([]);
    return this.#running;
  }
}
