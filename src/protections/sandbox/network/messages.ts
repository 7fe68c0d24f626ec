// What envgate asks of its helper in the sandbox's network. Each reply has the request's id, and a socket if it worked.

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export type HelperRequest =
  | { readonly listen: Endpoint }
  | { readonly bindUdp: Endpoint }
  /** A port on loopback inside. */
  | { readonly connect: number }
  /** Comes with an outside server, whose connections are to be forwarded to this port inside. */
  | { readonly publish: number };

export interface Numbered {
  readonly id: number;
}
