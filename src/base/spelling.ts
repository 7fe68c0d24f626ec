const LONGEST_COMPARED = 64;

/** Edits between two words, counting a swap of neighbours as one. */
function distance(a: string, b: string): number {
  const width = b.length + 1;
  const table: number[] = [];
  const at = (i: number, j: number): number => table[i * width + j] ?? 0;
  for (let i = 0; i <= a.length; i++) {
    for (let j = 0; j <= b.length; j++) {
      if (i === 0 || j === 0) {
        table.push(i + j);
        continue;
      }
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replaced = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      table.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, swapped ? at(i - 2, j - 2) + 1 : replaced));
    }
  }
  return at(a.length, b.length);
}

/** ` Did you mean "x"?`, or nothing when no candidate is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const fold = (text: string): string => text.slice(0, LONGEST_COMPARED).toLowerCase();
  let best: string | undefined;
  let limit = Math.max(2, Math.floor(Math.min(word.length, LONGEST_COMPARED) / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(fold(word), fold(candidate));
    if (edits >= limit) continue;
    best = candidate;
    limit = edits;
  }
  return best === undefined ? "" : ` Did you mean "${best}"?`;
}
