// Authenticates the agent's MCP helpers by their capability.
// Everything here is in the supervisor's memory, and so is revoked when the launch ends.
import type { Socket } from "node:net";
import { parseJson } from "../../../base/data";
import { Secret } from "../../../base/secret";
import { sha256 } from "../../../system/hash";
import { idAtEdges, readLines } from "../../../system/lines";
import { randomHex } from "../../../system/random";
import type { Watch } from "../../../system/spawn";
import type { Recorder } from "../../events";
import { Calls } from "./calls";
import { MAX_REQUEST_BYTES, tooLarge } from "./limits";
import { Session } from "./session";
import type { ServerSpec } from "./spec";
import { Upstream } from "./upstream";

export class Gate {
  readonly capability = new Secret(randomHex(32));
  readonly #servers: Map<string, Calls>;
  /** By the hash of their reconnect capability. Hashes are compared to prevent a timing attack. */
  readonly #sessions = new Map<string, Session>();
  #isCapabilityUsed = false;

  constructor(specs: readonly ServerSpec[], watch: Watch, recorder: Recorder) {
    this.#servers = new Map(specs.map((spec) => [spec.name, new Calls(new Upstream(spec, watch), recorder)]));
    for (const calls of this.#servers.values()) calls.upstream.onToolsChanged = () => this.#notifyToolsChanged(calls);
  }

  #notifyToolsChanged(calls: Calls): void {
    for (const session of this.#sessions.values()) if (session.calls === calls) session.notifyToolsChanged();
  }

  /** A session, or why there is none. */
  #admit(hello: string): Session | string {
    const { server, capability } = parseJson(hello);
    if (typeof server !== "string" || typeof capability !== "string") return "the greeting is malformed";
    const presented = sha256(capability);
    const resumed = this.#sessions.get(presented);
    if (resumed?.calls.upstream.spec.name === server) {
      this.#sessions.delete(presented);
      resumed.socket?.destroy();
      return resumed;
    }
    if (presented !== sha256(this.capability.reveal())) return "the capability is wrong, or from another launch";
    // An agent starts a helper for each server, so the first capability stays valid while one is connected.
    if (this.#isCapabilityUsed && ![...this.#sessions.values()].some(({ socket }) => socket))
      return "the capability was used before, so this is a replay";
    const calls = this.#servers.get(server);
    if (!calls) return "this launch has no such server";
    this.#isCapabilityUsed = true;
    return new Session(calls);
  }

  /** The first line presents a capability. The rest is MCP. */
  accept(socket: Socket): void {
    let session: Session | undefined;
    const receive = (line: string): void => {
      if (session) return void session.receive(line);
      if (socket.writableEnded) return;
      const admitted = this.#admit(line);
      if (typeof admitted === "string") return void socket.end(`${JSON.stringify({ error: admitted })}\n`);
      const reconnect = randomHex(32);
      session = Object.assign(admitted, { socket });
      this.#sessions.set(sha256(reconnect), session);
      socket.write(`${JSON.stringify({ reconnect })}\n`);
    };
    readLines(
      socket,
      MAX_REQUEST_BYTES,
      receive,
      (edges) => void (session ? session.send(tooLarge(idAtEdges(edges))) : socket.destroy()),
    );
    const disconnect = (): void => {
      if (session?.socket === socket) session.socket = undefined;
      socket.end();
    };
    socket.on("end", disconnect).on("close", disconnect).resume();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#servers.values()].map(({ upstream }) => upstream.close()));
  }
}
