import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Secret } from "../base/secret";
import type { Supervisor } from "../system/supervisor";
import type { Recorder } from "./events";
import type { LaunchFacts } from "./facts";

/** Takes over a connection to the launch's socket. */
export type SocketHandler = (socket: Socket) => Promise<void>;

/** The allowlist, for those who reach it otherwise than through the command's proxy variables. */
export interface AllowedHosts {
  readonly browserProxy: Readonly<Record<"server" | "username" | "password", string>>;
  /** None if the name or address is not allowed. */
  portsOf(name: string): readonly number[];
  /** The entries that are addresses. */
  addresses(): readonly string[];
  /** Joins a connection from the sandbox to its host. */
  accept(socket: Socket, target: { readonly name: string; readonly port: number }): void;
  noteRefused(name: string): void;
}

/** A launch in progress. */
export interface LaunchContext<Own = unknown> {
  /** Behind a boundary, their PATH has no folder that the agent can change, since helpers run outside. */
  readonly facts: LaunchFacts<Own>;
  readonly supervisor: Supervisor;
  /** Hands each event to the recorder, once one is set. */
  readonly recorder: Recorder;
  readonly id: string;
  /** Only warnings and errors are printed. */
  readonly isQuiet: boolean;
  /** Is told each secret that the launch fetches, so that a CI job can search for it. */
  readonly onSecret?: (name: string, secret: Secret) => void;
  /** envgate's own servers by their ports. A sandbox hands them its connections directly, which spares a copy. */
  readonly ownServers: Map<number, (socket: Socket) => void>;
  /** Takes a request's body through the launch's mask. Set when the mask is activated. */
  maskBody?: (request: IncomingMessage, isModelRoute: boolean) => Promise<{ bytes: Buffer; encoding?: string }>;
  /** Set when the proxy starts, if there is an allowlist. */
  allowedHosts?: AllowedHosts;
  /** Connects to a port on the loopback of a sandbox that has its own network. Undefined if nothing listens there. */
  connectInside?: (port: number) => Promise<Socket | undefined>;
  setRecorder(recorder: Recorder): void;
  /** Makes the launch's private folder when first called. */
  folder(): string;
  /** Answers the connections whose first line is `name`. Gives the socket's path. */
  listen(name: string, handler: SocketHandler): Promise<string>;
}
