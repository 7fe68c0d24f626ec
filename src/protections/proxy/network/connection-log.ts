// What the audit log and the user are told of the proxy's work. The command chooses the hosts, so all of it is bounded.
import { listOf } from "../../../base/text";
import type { Recorder } from "../../events";

/** For allowed hosts and for refused ones, so that neither kind can crowd out the other. */
const MOST_HOSTS = 500;
/** For each grant. */
const MOST_USES = 2000;
const MOST_SHOWN = 8;

export class ConnectionLog {
  readonly #allowed = new Set<string>();
  readonly #refused = new Set<string>();
  /** Without those that the user has allowed since. */
  readonly #stillRefused = new Set<string>();
  readonly #uses = new Map<string, number>();
  readonly #unswapped = new Set<string>();
  readonly #unlogged = new Map<string, number>();

  constructor(private readonly recorder: Recorder) {}

  #skip(what: string): void {
    this.#unlogged.set(what, (this.#unlogged.get(what) ?? 0) + 1);
  }

  /** Each host is logged once. It throws if the connection must not be made unlogged. */
  host(host: string, allowed: boolean): void {
    const seen = allowed ? this.#allowed : this.#refused;
    if (allowed) for (const it of [host, host.replace(/:\d+$/, "")]) this.#stillRefused.delete(it);
    else if (this.#stillRefused.size < MOST_HOSTS) this.#stillRefused.add(host);
    if (seen.has(host)) return;
    if (seen.size >= MOST_HOSTS) return void this.#skip(allowed ? "allowed hosts" : "refused hosts");
    this.recorder[allowed ? "attempt" : "note"]({ event: "host", host, allowed });
    seen.add(host);
  }

  use(name: string, host: string, method: string, allowed: boolean): void {
    const what = `${allowed ? "uses" : "refused uses"} of ${name}`;
    const uses = this.#uses.get(what) ?? 0;
    if (uses >= MOST_USES) return void this.#skip(what);
    this.recorder[allowed ? "attempt" : "note"]({ event: "grant", name, host, method, allowed });
    this.#uses.set(what, uses + 1);
  }

  unswapped(name: string, place: string): void {
    if (this.#unswapped.size < MOST_SHOWN) this.#unswapped.add(`${name} in ${place}`);
  }

  unswappedLine(): string | undefined {
    if (this.#unswapped.size === 0) return undefined;
    return `a placeholder was sent as it is: ${[...this.#unswapped].join(", ")}. It is swapped only over HTTPS at its own hosts, in a header that is not stored.`;
  }

  close(): void {
    for (const [what, count] of this.#unlogged) this.recorder.note({ event: "unlogged", what, count });
  }

  refusedLine(): string | undefined {
    if (this.#stillRefused.size === 0) return undefined;
    return `refused ${listOf([...this.#stillRefused], MOST_SHOWN)}. To allow one: envgate allow HOST`;
  }
}
