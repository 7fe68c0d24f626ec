const WINDOW = 12;
/** Only this much of a secret's end is compared, which bounds the work at each position. */
const LONGEST_COMPARED = 128;
const BASE = 31;
const OLDEST_WEIGHT = Array.from({ length: WINDOW }).reduce<number>((power) => Math.imul(power, BASE), 1);

/** Calls `visit` with a rolling hash of the characters before each position. */
function roll(text: string, visit: (hash: number, end: number) => void): void {
  let hash = 0;
  for (let i = 0; i < text.length; i++) {
    const leaving = i < WINDOW ? 0 : Math.imul(text.charCodeAt(i - WINDOW), OLDEST_WEIGHT);
    hash = (Math.imul(hash, BASE) + text.charCodeAt(i) - leaving) | 0;
    if (i >= WINDOW - 1) visit(hash, i + 1);
  }
}

/** Finds any of many secrets in a text, in time linear in the text however many there are. */
export class SecretFinder<Owner> {
  readonly #owners = new Map<string, Owner>();
  readonly #lengthsByEnding = new Map<number, Set<number>>();

  /** The first owner of a secret stays its owner. */
  add(secret: string, owner: Owner): void {
    const ending = secret.slice(-LONGEST_COMPARED);
    if (!this.#owners.has(ending)) this.#owners.set(ending, owner);
    roll(ending.slice(-WINDOW), (hash) => {
      this.#lengthsByEnding.set(hash, (this.#lengthsByEnding.get(hash) ?? new Set<number>()).add(ending.length));
    });
  }

  /** A secret shorter than the window counts only when it is the whole text. */
  ownersIn(text: string): Set<Owner> {
    const found = new Set<Owner>();
    const look = (part: string): void => {
      const owner = this.#owners.get(part);
      if (owner !== undefined) found.add(owner);
    };
    look(text.trim());
    if (this.#lengthsByEnding.size === 0) return found;
    roll(text, (hash, end) => {
      const lengths = this.#lengthsByEnding.get(hash);
      if (lengths) for (const length of lengths) if (length <= end) look(text.slice(end - length, end));
    });
    return found;
  }
}
