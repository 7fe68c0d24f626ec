// A secret that the command never holds. It gets a placeholder, which envgate's proxy swaps at certain hosts.
import type { Secret } from "../base/secret";
import type { SecretSource } from "../policy/setting";

export interface Route {
  readonly method: string;
  readonly url: URL;
}

/** A question of envgate's own to one of the secret's hosts. */
export interface Question {
  readonly url: URL;
  /** With the placeholder in it. */
  readonly authorization: string;
  /** Sent by POST. */
  readonly json?: unknown;
}

export interface ProxiedRequest extends Route {
  /** The body, parsed. The host is then sent just what was parsed. Undefined if it is not JSON, or over `limit` bytes. */
  json(limit: number): Promise<unknown>;
  /** The body's first bytes, as soon as `isEnough`. Undefined if that takes over `limit` bytes, or it is compressed. */
  start(isEnough: (bytes: Buffer) => boolean, limit: number): Promise<Buffer | undefined>;
  /** The start of the reply's body. Undefined unless the status is 200. */
  ask(question: Question): Promise<string | undefined>;
}

export interface BoundSecret {
  /** The grant or the variable, for messages and the audit log. */
  readonly name: string;
  /** Each is `host` or `*.host`, with `:port` unless that is 443. */
  readonly hosts: readonly string[];
  /** Unguessable in a real launch. */
  readonly placeholder: string;
  /** Undefined in the first draft, and so for `explain`. */
  readonly value: Secret | undefined;
  /** Vendors name their headers freely. Without this, it is swapped in `Authorization` alone. */
  readonly isForAnyHeader?: boolean;
  /** Asked again after a 401. */
  readonly source?: SecretSource;
  /** Under an allowlist, a host that one of its replies redirects to is allowed if it matches one of these. */
  readonly redirectHosts?: readonly string[];
  /** Why this request may not use the secret, or undefined if it may. */
  refusal?(request: ProxiedRequest): string | undefined | Promise<string | undefined>;
  /** An `Authorization` header with the placeholder, for a client whose own settings have no token, or the guard's filler. */
  authorizationFor?(route: Route, given: "nothing" | "filler"): string | undefined;
  /** The members of a JSON reply that hold other credentials, and are emptied. */
  hiddenMembers?(url: URL): readonly string[];
}
