// What envgate and its helper in the sandbox's network tell each other. A listening socket travels with a port.

/** To the helper: forward the connections of this outside server to `port` inside. */
export interface Published {
  readonly port: number;
}

/** To the helper: listen on these ports inside, and hand over the servers. */
export interface Listen {
  readonly listen: readonly number[];
}

/** From the helper: forward the connections of this inside server to `port` outside, or the end of a `Listen`. */
export type HelperMessage = { readonly port: number } | "done";
