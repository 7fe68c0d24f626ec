// What envgate and its helper in the sandbox's network tell each other. A listening socket travels with a port.

/** To the helper: forward the connections of this outside server to `port` inside. */
export interface Published {
  readonly port: number;
}

/** From the helper: forward the connections of this inside server to `port` outside, or that it is ready. */
export type HelperMessage = { readonly port: number } | "ready";
