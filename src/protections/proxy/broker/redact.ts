import { Transform } from "node:stream";

export type Swap = readonly [secret: string, replacement: string];

export const swapAll = (text: string, swaps: readonly Swap[]): string =>
  swaps.reduce((result, [secret, replacement]) => result.replaceAll(secret, () => replacement), text);

/** How much of the text's end could be the start of the secret. */
function overlap(text: string, secret: string): number {
  for (let at = Math.max(0, text.length - secret.length + 1); at < text.length; at++) {
    if (text[at] === secret[0] && secret.startsWith(text.slice(at))) return text.length - at;
  }
  return 0;
}

/** Swaps secrets out of a stream, even across chunks. Only what could begin one is held back, so events are not delayed. */
export function redacting(swaps: readonly Swap[]): Transform {
  let held = "";
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const text = swapAll(held + chunk.toString("latin1"), swaps);
      const end = text.length - Math.max(0, ...swaps.map(([secret]) => overlap(text, secret)));
      held = text.slice(end);
      done(null, end > 0 ? Buffer.from(text.slice(0, end), "latin1") : undefined);
    },
    flush: (done) => done(null, Buffer.from(held, "latin1")),
  });
}
