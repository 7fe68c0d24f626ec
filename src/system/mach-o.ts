import { readHead } from "./files";

const THIN_MAGIC = 0xfeedfacf;
const UNIVERSAL_MAGIC = 0xcafebabe;
const CPU_TYPES: Record<string, number> = { x64: 0x01000007, arm64: 0x0100000c };
const EXECUTABLE = 2;
const HEADER_SIZE = 32;
const SLICE_ENTRY_SIZE = 20;

/** A Java class has the same magic number, and its version, 45 or more, in place of the count. */
const MOST_SLICES = 20;

const isExecutableFor = (header: Buffer, arch: string): boolean =>
  header.length >= HEADER_SIZE &&
  header.readUInt32LE(0) === THIN_MAGIC &&
  header.readUInt32LE(4) === CPU_TYPES[arch] &&
  header.readUInt32LE(12) === EXECUTABLE;

/** Whether the file, which starts with `head`, is a program for this processor or holds one. Rosetta may be missing. */
export function isLoadableMachO(path: string, head: Buffer, arch: string): boolean {
  if (head.length < HEADER_SIZE || head.readUInt32BE(0) !== UNIVERSAL_MAGIC) return isExecutableFor(head, arch);
  const slices = head.readUInt32BE(4);
  const end = 8 + slices * SLICE_ENTRY_SIZE;
  if (slices > MOST_SLICES || end > head.length) return false;
  for (let at = 8; at < end; at += SLICE_ENTRY_SIZE) {
    if (head.readUInt32BE(at) !== CPU_TYPES[arch]) continue;
    return isExecutableFor(readHead(path, HEADER_SIZE, head.readUInt32BE(at + 8)), arch);
  }
  return false;
}
