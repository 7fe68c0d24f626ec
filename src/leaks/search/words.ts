// Finds the secrets that could be ordinary words, where they stand as a secret does.
import type { Match } from "../../policy/matcher/matcher";
import { NeedleSet } from "../../policy/matcher/needles";
import { isUsedAsSecret } from "../../protections/proxy/mask/texts";
import type { Target } from "../targets/target";

const CONTEXT = 120;

export class WordSearch {
  readonly #needles: NeedleSet<Target>;

  constructor(targets: readonly Target[]) {
    const needles = targets.flatMap((owner) => owner.words.map((word) => ({ bytes: Buffer.from(word), owner })));
    this.#needles = new NeedleSet(needles);
  }

  find(bytes: Buffer): Match<Target>[] {
    const matches: Match<Target>[] = [];
    if (this.#needles.longest === 0) return matches;
    this.#needles.search(bytes, (owner, start, end) => {
      // In JSON that is held in JSON, a quote has several backslashes.
      const before = bytes.toString("latin1", Math.max(0, start - CONTEXT), start).replace(/\\+"/g, '"');
      if (isUsedAsSecret(before, bytes.toString("latin1", end, end + CONTEXT))) matches.push({ owner, start, end });
    });
    return matches;
  }
}
