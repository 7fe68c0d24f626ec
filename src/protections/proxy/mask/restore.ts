// What stood in one file where each mask stands. Text is handled as Latin-1, which keeps every byte.
import { type MaskRegistry, maskOf } from "./registry";

export const MASK = /\[envgate:([\w.~/@:#-]+)\]/g;
const LONGEST_CONTEXT = 200;

/** The start of the line that `offset` is in, which tells two spellings of one secret apart. */
function contextAt(text: string, offset: number): string {
  const before = text.slice(Math.max(0, offset - LONGEST_CONTEXT), offset);
  return before.slice(before.lastIndexOf("\n") + 1);
}

export class Originals {
  /** By label, and then by context. */
  readonly #spellings = new Map<string, Map<string, string>>();
  /** Masks that the file had before it ever had their secrets, as in a comment. They are the user's own text. */
  #ownMasks: Set<string> | undefined;

  /** `texts` are the secrets that were found in `bytes`. A secret that has left the file is still remembered. */
  remember(bytes: Buffer, texts: readonly string[], registry: MaskRegistry): void {
    const content = bytes.toString("latin1");
    this.#ownMasks ??= new Set([...content.matchAll(MASK)].map((it) => contextAt(content, it.index) + it[0]));
    const found = new Map<string, Map<string, string>>();
    for (const { owner, start, end } of registry.matcher.find(bytes)) {
      const spellings = found.get(owner) ?? new Map<string, string>();
      found.set(owner, spellings.set(contextAt(content, start), content.slice(start, end)));
    }
    // A line of a key is masked by itself when the model is sent only a part of the file.
    for (const text of texts) {
      const label = registry.labelOf(text);
      if (label && !found.has(label)) found.set(label, new Map([["", Buffer.from(text).toString("latin1")]]));
    }
    for (const [label, spellings] of found) this.#spellings.set(label, spellings);
  }

  restore(bytes: Buffer): { bytes: Buffer; labels: string[] } {
    const content = bytes.toString("latin1");
    const labels = new Set<string>();
    // The contexts were noted with the secrets in place, so each is taken from what has been restored so far.
    let [before, done] = ["", 0];
    const restored = content.replace(MASK, (mask, label: string, offset: number) => {
      const spellings = this.#spellings.get(label);
      before += content.slice(done, offset);
      const context = contextAt(before, before.length);
      const isRestored = spellings && !this.#ownMasks?.has(context + maskOf(label));
      const text = isRestored ? (spellings.get(context) ?? [...spellings.values()][0] ?? mask) : mask;
      if (isRestored) labels.add(label);
      [before, done] = [context + text, offset + mask.length];
      return text;
    });
    return { bytes: Buffer.from(restored, "latin1"), labels: [...labels] };
  }
}
