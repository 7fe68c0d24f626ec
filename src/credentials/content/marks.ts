// One quick pass for the places where any of many short texts starts. A pattern with as many alternatives is several
// times slower, and slow to compile.

export interface MarkList {
  /** Each has three ASCII characters or more. */
  readonly marks: readonly string[];
  /** The marks are in lower case, and match in any. */
  readonly ignoresCase?: boolean;
}

interface Mark {
  readonly text: string;
  readonly list: number;
  readonly ignoresCase: boolean;
}

/** The low five bits of three characters, which letter case does not change. A larger table misses the processor's cache. */
const SLOTS = 0x8000;
const rolled = (slot: number, code: number): number => ((slot << 5) | (code & 31)) & 0x7fff;
const slotAt = (bytes: Uint8Array, at: number): number =>
  rolled(rolled((bytes[at] as number) & 31, bytes[at + 1] as number), bytes[at + 2] as number);

const BLOCK = 4096;
const candidates = new Int32Array(BLOCK);

/**
 * Puts in `candidates` the offsets of a block whose slot is in use, and counts them. Most of a search's time is spent here,
 * and a loop this small is compiled early.
 */
function findCandidates(bytes: Uint8Array, isUsed: Uint8Array, from: number): number {
  const end = Math.min(from + BLOCK + 2, bytes.length);
  let count = 0;
  let slot = rolled((bytes[from] as number) & 31, bytes[from + 1] as number);
  for (let at = from + 2; at < end; at++) {
    slot = ((slot << 5) | ((bytes[at] as number) & 31)) & 0x7fff;
    if (isUsed[slot] !== 0) candidates[count++] = at - 2;
  }
  return count;
}

function isAt(bytes: Uint8Array, at: number, { text, ignoresCase }: Mark): boolean {
  if (at + text.length > bytes.length) return false;
  const fold = ignoresCase ? 32 : 0;
  for (let index = 0; index < text.length; index++)
    if (((bytes[at + index] as number) | fold) !== (text.charCodeAt(index) | fold)) return false;
  return true;
}

function addMarksAt(bytes: Uint8Array, at: number, marks: readonly Mark[], offsets: number[][]): void {
  for (const mark of marks) {
    if (!isAt(bytes, at, mark)) continue;
    const found = offsets[mark.list] as number[];
    if (found.at(-1) !== at) found.push(at);
  }
}

/** The function that it returns gives, for each list, the offsets in order where a mark may start. The caller checks them. */
export function markFinder(lists: readonly MarkList[]): (text: string) => number[][] {
  const table = new Uint16Array(SLOTS);
  const isUsed = new Uint8Array(SLOTS);
  const groups: Mark[][] = [[]];
  for (const [list, { marks, ignoresCase = false }] of lists.entries())
    for (const text of marks) {
      const slot = rolled(rolled(text.charCodeAt(0) & 31, text.charCodeAt(1)), text.charCodeAt(2));
      isUsed[slot] = 1;
      table[slot] ||= groups.push([]) - 1;
      groups[table[slot] as number]?.push({ text, list, ignoresCase });
    }
  return (text) => {
    const offsets = lists.map((): number[] => []);
    // One byte for each UTF-16 unit, so the offsets are the text's own.
    const bytes = Buffer.from(text, "latin1");
    for (let from = 0; from + 2 < bytes.length; from += BLOCK) {
      const count = findCandidates(bytes, isUsed, from);
      for (let index = 0; index < count; index++) {
        const at = candidates[index] as number;
        addMarksAt(bytes, at, groups[table[slotAt(bytes, at)] as number] as Mark[], offsets);
      }
    }
    return offsets;
  };
}
