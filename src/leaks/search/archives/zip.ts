// Reads a zip from its start. yauzl starts from the directory at its end, and so would have to keep a zip that is inside
// another archive in memory or on disk. fflate streams, but guesses where a member with no stated size ends, checks no
// checksum, and unpacks each chunk whole.

import { orUndefined } from "../../../base/errors";
import type { ByteReader } from "./byte-reader";
import { inflate, zlib } from "./inflate";
import { type Allowance, MEMBER_BYTES, type Member } from "./member";
import { MemberList } from "./member-list";

export const LOCAL_HEADER = "PK\x03\x04";
export const END_RECORD = "PK\x05\x06";
const DESCRIPTOR = "PK\x07\x08";
const DIRECTORY_ENTRY = "PK\x01\x02";
const RECORDS = [LOCAL_HEADER, DIRECTORY_ENTRY, END_RECORD];
const [IS_ENCRYPTED, HAS_DESCRIPTOR] = [1, 8];
const [STORED, DEFLATED] = [0, 8];
const ZIP64_FIELD = 1;
const SIZE_IS_ELSEWHERE = 0xffffffff;
const COUNT_IS_ELSEWHERE = 0xffff;
const LONGEST_DESCRIPTOR = 24;
const SMALL_MEMBER = 2 ** 18;

interface Header {
  readonly name: string;
  readonly extra: Buffer;
  readonly flags: number;
  readonly method: number;
  readonly checksum: number;
  /** Undefined if only a descriptor after the data tells it. */
  readonly packedSize: number | undefined;
}

const signatureAt = (bytes: Buffer, at: number): string => bytes.toString("latin1", at, at + 4);
const comesNext = async (reader: ByteReader, signature: string): Promise<boolean> =>
  signatureAt(await reader.peek(4), 0) === signature;

function zip64PackedSize(extra: Buffer): number {
  let at = 0;
  while (extra.readUInt16LE(at) !== ZIP64_FIELD) at += 4 + extra.readUInt16LE(at + 2);
  return Number(extra.readBigUInt64LE(at + (extra.readUInt16LE(at + 2) >= 16 ? 12 : 4)));
}

async function readHeader(reader: ByteReader): Promise<Header> {
  const fixed = await reader.read(30);
  const name = (await reader.read(fixed.readUInt16LE(26))).toString();
  const extra = await reader.read(fixed.readUInt16LE(28));
  const flags = fixed.readUInt16LE(6);
  const header = { name, extra, flags, method: fixed.readUInt16LE(8), checksum: fixed.readUInt32LE(14) };
  if (flags & HAS_DESCRIPTOR) return { ...header, packedSize: undefined };
  const size = fixed.readUInt32LE(18);
  return { ...header, packedSize: size === SIZE_IS_ELSEWHERE ? zip64PackedSize(extra) : size };
}

/** Data that does not mark its own end stops at the descriptor that states its length. */
async function* untilDescriptor(reader: ByteReader): AsyncGenerator<Buffer> {
  for (let done = 0; ; ) {
    const bytes = await reader.peek(LONGEST_DESCRIPTOR);
    const last = bytes.length - LONGEST_DESCRIPTOR;
    if (last < 0) throw new Error("a member has no end");
    const isOwn = (at: number): boolean => bytes.readUInt32LE(at + 8) === (done + at) % 2 ** 32;
    let at = bytes.indexOf(DESCRIPTOR);
    while (at >= 0 && at <= last && !isOwn(at)) at = bytes.indexOf(DESCRIPTOR, at + 1);
    const isEnd = at >= 0 && at <= last;
    const length = isEnd ? at : last + 1;
    reader.skip(length);
    done += length;
    yield bytes.subarray(0, length);
    if (isEnd) return;
  }
}

/** Gives the checksum. The signature is optional, and the two sizes have four or eight bytes each. */
async function readDescriptor(reader: ByteReader, size: number): Promise<number> {
  if (await comesNext(reader, DESCRIPTOR)) reader.skip(4);
  const bytes = await reader.peek(20);
  const isShort = bytes.readUInt32LE(8) === size && (size > 0 || bytes.readUInt32LE(12) !== 0);
  reader.skip(isShort ? 12 : 20);
  return bytes.readUInt32LE(0);
}

/** A stream costs more than a small member takes to search. Undefined if the member is not all in `bytes`, or large. */
function inflateSmall(bytes: Buffer): { buffer: Buffer; engine: { bytesWritten: number } } | undefined {
  // With `info` the result is an object, which Node's types do not say.
  return orUndefined(() => zlib().inflateRawSync(bytes, { info: true, maxOutputLength: SMALL_MEMBER }) as never);
}

async function* inflated(reader: ByteReader, { packedSize = 1 }: Header, allowance: Allowance): AsyncGenerator<Buffer> {
  const small = packedSize <= SMALL_MEMBER && inflateSmall(await reader.peek(packedSize));
  if (!small) return yield* inflate(reader, "InflateRaw", allowance);
  reader.skip(small.engine.bytesWritten);
  allowance.spend(small.buffer.length);
  yield small.buffer;
}

const asStored = (reader: ByteReader, { packedSize }: Header): AsyncGenerator<Buffer> =>
  packedSize === undefined ? untilDescriptor(reader) : reader.chunks(packedSize);

async function* contentOf(
  reader: ByteReader,
  header: Header,
  allowance: Allowance,
  met: MemberList,
): AsyncGenerator<Buffer> {
  const isDeflated = header.method === DEFLATED && header.packedSize !== 0;
  let [checksum, size] = [0, 0];
  for await (const chunk of isDeflated ? inflated(reader, header, allowance) : asStored(reader, header)) {
    if (chunk.length > 0) checksum = zlib().crc32(chunk, checksum);
    size += chunk.length;
    yield chunk;
  }
  const stated = header.packedSize === undefined ? await readDescriptor(reader, size) : header.checksum;
  if (checksum !== stated) throw new Error("a member's checksum is wrong");
  met.add(header.name, checksum);
}

/** Members may be padded, an Android package has its signatures before the directory, and zip64 has more records after it. */
async function* skipTo(reader: ByteReader, signatures: readonly string[]): AsyncGenerator<Buffer> {
  for (;;) {
    const bytes = await reader.peek(4);
    if (bytes.length < 4) throw new Error("the directory is missing");
    const found = signatures.map((signature) => bytes.indexOf(signature)).filter((at) => at >= 0);
    const length = Math.min(bytes.length - 3, ...found);
    reader.skip(length);
    yield bytes.subarray(0, length);
    if (found.length > 0) return;
  }
}

async function skipMember(reader: ByteReader, header: Header): Promise<void> {
  for await (const _ of asStored(reader, header));
  if (header.packedSize !== undefined) return;
  await reader.read(16);
  if ((await reader.peek(2)).toString("latin1", 0, 2) !== "PK") await reader.read(8);
}

/** Other programs unpack what the directory lists, so it must list no member that was not met. Gives its length. */
async function* directory(reader: ByteReader, met: MemberList): AsyncGenerator<Member, number> {
  const listed = new MemberList();
  while (await comesNext(reader, DIRECTORY_ENTRY)) {
    if (listed.count >= met.count) throw new Error("a member is missing");
    const fixed = await reader.read(46);
    const name = (await reader.read(fixed.readUInt16LE(28))).toString();
    const notes = await reader.read(fixed.readUInt16LE(30) + fixed.readUInt16LE(32));
    if (fixed.readUInt16LE(32) > 0) yield { name, notes: notes.toString() };
    const isOpened = !gapOf({ flags: fixed.readUInt16LE(8), method: fixed.readUInt16LE(10) });
    listed.add(name, isOpened ? fixed.readUInt32LE(16) : 0);
  }
  yield { content: skipTo(reader, [END_RECORD]) };
  const end = await reader.read(22);
  const stated = end.readUInt16LE(10);
  if (stated !== COUNT_IS_ELSEWHERE && stated !== listed.count % 2 ** 16) throw new Error("an entry is missing");
  yield { notes: (await reader.read(end.readUInt16LE(20))).toString() };
  if (!met.includesAll(listed)) throw new Error("the directory lists other members");
  return listed.count;
}

function gapOf({ flags, method }: Pick<Header, "flags" | "method">): string | undefined {
  if (flags & IS_ENCRYPTED) return "it is encrypted";
  return method === STORED || method === DEFLATED ? undefined : "it is compressed in a way that envgate cannot open";
}

async function* members(reader: ByteReader, allowance: Allowance, met: MemberList): AsyncGenerator<Member> {
  while (!(await comesNext(reader, DIRECTORY_ENTRY)) && !(await comesNext(reader, END_RECORD))) {
    if (!(await comesNext(reader, LOCAL_HEADER))) {
      yield { content: skipTo(reader, RECORDS) };
      continue;
    }
    const header = await readHeader(reader);
    const gap = gapOf(header);
    const member = { name: header.name, notes: header.extra.toString() };
    yield gap ? { ...member, gap } : { ...member, content: contentOf(reader, header, allowance, met) };
    if (!gap) continue;
    await skipMember(reader, header);
    met.add(header.name, 0);
  }
}

export async function* openZip(reader: ByteReader, allowance: Allowance): AsyncGenerator<Member> {
  // An executable jar or Python application starts with a script.
  if (!(await comesNext(reader, END_RECORD))) yield { content: skipTo(reader, [LOCAL_HEADER]) };
  const met = new MemberList();
  for (;;) {
    yield* members(reader, allowance, met);
    const entries = yield* directory(reader, met);
    // An update in place appends members and a new directory, which also lists members from before the old one.
    if (!(await comesNext(reader, LOCAL_HEADER)) && !(await comesNext(reader, DIRECTORY_ENTRY))) return;
    allowance.spend(entries * MEMBER_BYTES);
  }
}
