// A secret that the command never holds. It gets a placeholder, which envgate's proxy swaps at certain hosts.
import type { Secret } from "../base/secret";

export interface ProxiedRequest {
  readonly method: string;
  readonly url: URL;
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
  /** Why this request may not use the secret, or undefined if it may. */
  refusal?(request: ProxiedRequest): string | undefined;
}
