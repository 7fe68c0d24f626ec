// One quick pass for the places where any of many short texts may start. A pattern with as many alternatives is
// several times slower, and slow to compile.

/** A hash of three characters, in either letter case. */
const hash = (first: number, second: number, third: number): number =>
  (((first | 32) << 12) ^ ((second | 32) << 6) ^ (third | 32)) & 0x3ffff;

const slotOf = (text: string, at = 0): number =>
  hash(text.charCodeAt(at) & 255, text.charCodeAt(at + 1) & 255, text.charCodeAt(at + 2) & 255);

/** The same hash, rolled along the bytes. Most of a search's time is spent in this loop. */
function nextMark(bytes: Uint8Array, table: Uint8Array, from: number): number {
  const { length } = bytes;
  if (from + 2 >= length) return -1;
  let slot = (((bytes[from] as number) | 32) << 6) ^ ((bytes[from + 1] as number) | 32);
  for (let at = from + 2; at < length; at++) {
    slot = ((slot << 6) ^ ((bytes[at] as number) | 32)) & 0x3ffff;
    if (table[slot] !== 0) return at - 2;
  }
  return -1;
}

/**
 * Takes up to eight lists of marks, each of three ASCII characters or more. The function that it returns gives, for each
 * list, the offsets in order where one of its marks may start. The caller must check them.
 */
export function markFinder(lists: readonly (readonly string[])[]): (text: string) => number[][] {
  const table = new Uint8Array(0x40000);
  for (const [list, marks] of lists.entries())
    for (const slot of marks.map((mark) => slotOf(mark))) table[slot] = (table[slot] ?? 0) | (1 << list);
  return (text) => {
    const offsets = lists.map((): number[] => []);
    // One byte for each UTF-16 unit, so the offsets are the text's own.
    const bytes = Buffer.from(text, "latin1");
    for (let at = nextMark(bytes, table, 0); at >= 0; at = nextMark(bytes, table, at + 1)) {
      const hits = table[slotOf(text, at)] ?? 0;
      for (let list = 0; hits >> list !== 0; list++) if ((hits >> list) & 1) offsets[list]?.push(at);
    }
    return offsets;
  };
}
