// What a launch in progress offers the protections.
import { join } from "node:path";
import type { LaunchPlan } from "../protections/contribution";
import type { Recorder } from "../protections/events";
import type { LaunchFacts } from "../protections/facts";
import type { LaunchContext, SocketHandler } from "../protections/launch-context";
import { createLaunchFolder } from "../system/launch-folder";
import { randomHex } from "../system/random";
import type { Runner, Supervisor } from "../system/supervisor";
import type { GatheredFacts } from "./plan";

export class Launch implements LaunchContext {
  readonly id = randomHex(8);
  readonly ownServers: LaunchContext["ownServers"] = new Map();
  readonly #handlers = new Map<string, SocketHandler>();
  #recorder: Recorder | undefined;
  #folder: string | undefined;
  #socket: string | undefined;

  /** The launch replaces `facts` once `init_script` has run. */
  constructor(
    public facts: LaunchFacts,
    readonly supervisor: Supervisor,
    readonly isQuiet = false,
    readonly onSecret?: LaunchContext["onSecret"],
  ) {}

  readonly recorder: Recorder = {
    attempt: (event) => this.#recorder?.attempt(event),
    note: (event) => this.#recorder?.note(event),
  };

  setRecorder(recorder: Recorder): void {
    this.#recorder = recorder;
  }

  folder(): string {
    if (this.#folder === undefined) {
      const { path, dispose } = createLaunchFolder(join(this.facts.places.cache, "launches"));
      this.supervisor.defer(dispose);
      this.#folder = path;
    }
    return this.#folder;
  }

  async listen(name: string, handler: SocketHandler): Promise<string> {
    this.#handlers.set(name, handler);
    const { listen } = await import("./socket");
    this.#socket ??= await listen(this.folder(), this.#handlers, this.supervisor);
    return this.#socket;
  }

  /** How the command is started, or without a plan how `init_script` is. A confined profile never runs unconfined. */
  async runnerFor(facts: GatheredFacts, plan?: LaunchPlan): Promise<Runner> {
    if (!facts.profile.traits.isConfined) return this.supervisor;
    for (const protection of facts.protections) {
      const found = facts.found.get(protection.id);
      if (found === undefined || !protection.confine) continue;
      return protection.confine(found, plan?.contributions.get(protection.id)?.plan, this);
    }
    throw facts.refusals.at(-1) ?? new Error("no protection confines this launch");
  }
}
