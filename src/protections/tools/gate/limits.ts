const MIB = 2 ** 20;

export const MAX_REQUEST_BYTES = 4 * MIB;
export const MAX_REPLY_BYTES = 16 * MIB;
export const DEFAULT_TIMEOUT_SECONDS = 120;

const BURST = 1000;
const CALLS_PER_SECOND = 20;

export const protocolError = (id: string | number | null, code: number, message: string) => ({
  jsonrpc: "2.0" as const,
  id,
  error: { code, message },
});

export const tooLarge = (id: string | number | null) =>
  protocolError(
    id,
    -32600,
    `TOO_LARGE: a request may be at most ${MAX_REQUEST_BYTES / MIB} MiB. Do not retry it unchanged.`,
  );

/** A token bucket. */
export class RateLimit {
  #tokens = BURST;
  #checked = Date.now();

  tryTake(): boolean {
    const now = Date.now();
    this.#tokens = Math.min(BURST, this.#tokens + (Math.max(0, now - this.#checked) / 1000) * CALLS_PER_SECOND);
    this.#checked = now;
    if (this.#tokens < 1) return false;
    this.#tokens--;
    return true;
  }
}
