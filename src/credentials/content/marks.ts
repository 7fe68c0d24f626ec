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
  /** Its fourth character as in lower case, or -1. Comparing this first rules out most candidates. */
  readonly fourth: number;
}

/** A larger table misses the processor's cache. */
const SLOTS = 0x8000;

/** A hash of three characters, which letter case does not change. */
function slotAt(bytes: Uint8Array, at: number): number {
  const word = (bytes[at] as number) | ((bytes[at + 1] as number) << 8) | ((bytes[at + 2] as number) << 16);
  return Math.imul((word | 0x202020) << 8, 0x9e3779b1) >>> 17;
}

const BLOCK = 4096;
const candidates = new Int32Array(BLOCK);

/**
 * Puts in `candidates` the offsets of a block whose slot is in use, and counts them. Most of a search's time is spent here.
 * A loop this small is compiled early. It has the hash of `slotAt` written out, for two offsets with each read.
 */
function findCandidates(view: DataView, isUsed: Uint8Array, from: number): number {
  const found = candidates;
  const end = Math.min(from + BLOCK, view.byteLength - 3);
  let count = 0;
  for (let at = from; at < end; at += 2) {
    const word = view.getInt32(at, true) | 0x20202020;
    if (isUsed[Math.imul(word << 8, 0x9e3779b1) >>> 17] !== 0) found[count++] = at;
    if (isUsed[Math.imul(word & ~0xff, 0x9e3779b1) >>> 17] !== 0) found[count++] = at + 1;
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
  const fourth = (bytes[at + 3] ?? 0) | 32;
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index] as Mark;
    if ((mark.fourth !== fourth && mark.fourth >= 0) || !isAt(bytes, at, mark)) continue;
    const found = offsets[mark.list] as number[];
    if (found.at(-1) !== at) found.push(at);
  }
}

/** The function that it returns gives, for each list, the offsets in order where a mark may start. The caller checks them. */
export function markFinder(lists: readonly MarkList[]): (text: string | Buffer) => number[][] {
  const table = new Uint16Array(SLOTS);
  const isUsed = new Uint8Array(SLOTS);
  const groups: Mark[][] = [[]];
  for (const [list, { marks, ignoresCase = false }] of lists.entries())
    for (const text of marks) {
      const slot = slotAt(Buffer.from(text), 0);
      isUsed[slot] = 1;
      table[slot] ||= groups.push([]) - 1;
      groups[table[slot] as number]?.push({
        text,
        list,
        ignoresCase,
        fourth: text.length > 3 ? text.charCodeAt(3) | 32 : -1,
      });
    }
  return (text) => {
    const offsets = lists.map((): number[] => []);
    // One byte for each UTF-16 unit, so the offsets are the text's own.
    const bytes = typeof text === "string" ? Buffer.from(text, "latin1") : text;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let from = 0; from + 2 < bytes.length; from += BLOCK) {
      const count = findCandidates(view, isUsed, from);
      for (let index = 0; index < count; index++) {
        const at = candidates[index] as number;
        addMarksAt(bytes, at, groups[table[slotAt(bytes, at)] as number] as Mark[], offsets);
      }
    }
    // The loop reads four bytes at a time, and so can miss a mark in the last three.
    const last = bytes.length - 3;
    if (last >= 0) addMarksAt(bytes, last, groups[table[slotAt(bytes, last)] as number] as Mark[], offsets);
    return offsets;
  };
}
