// Writes a scrubbed copy of a transcript that is text. What was valid JSON stays so.
import { closeSync, fstatSync, openSync, writeFileSync } from "node:fs";
import { asTable, strictJson } from "../../base/data";
import { CHUNK } from "../../policy/matcher/window";
import { MIB, readHead } from "../../system/files";
import { HEAD_BYTES, openerOf, unopenedFormat } from "../search/archives/formats";
import { chunksOf } from "../search/file-search";
import { holdsJson, isJsonLines } from "../transcripts/damage";
import type { Filler } from "./filler";
import { CannotScrub, DAMAGED } from "./refusal";

/** A record is held in memory about ten times over. */
const LARGEST_RECORD = 128 * MIB;

/** Each line with its ending, or with `isWhole` the whole file. */
function* recordsOf(fd: number, isWhole: boolean): Generator<Buffer> {
  let [held, size]: [Buffer[], number] = [[], 0];
  for (const chunk of chunksOf(fd, 0, fstatSync(fd).size, () => Buffer.allocUnsafe(CHUNK))) {
    let start = 0;
    for (let end = isWhole ? 0 : chunk.indexOf("\n") + 1; end > 0; end = chunk.indexOf("\n", start) + 1) {
      yield Buffer.concat([...held, chunk.subarray(start, end)]);
      [held, size, start] = [[], 0, end];
    }
    held.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > LARGEST_RECORD) throw new CannotScrub(`it has a record of over ${LARGEST_RECORD / MIB} MiB`);
  }
  yield Buffer.concat(held);
}

const isJson = (bytes: Buffer): boolean => strictJson(bytes.toString().trim()) !== undefined;

/** `Filler.apply`, which must not turn valid JSON into something else. */
export function scrubRecord(filler: Filler, record: Buffer): Buffer | undefined {
  const scrubbed = filler.apply(record);
  if (scrubbed && isJson(record) && !isJson(scrubbed)) throw new CannotScrub("it would no longer parse");
  return scrubbed;
}

/** Anthropic signs the model's thinking, and refuses a conversation in which that was changed. As text it passes. */
function withoutBrokenSignatures(before: Buffer, after: Buffer): Buffer {
  if (!after.includes('"thinking"')) return after;
  let isChanged = false;
  const record = JSON.parse(after.toString().trim(), (_, value: unknown) => {
    const { type, thinking, signature } = asTable(value);
    if (type !== "thinking" || !signature || before.includes(JSON.stringify(thinking))) return value;
    isChanged = true;
    return { type: "text", text: thinking };
  });
  return isChanged ? Buffer.from(JSON.stringify(record) + (/\r?\n$/.exec(after.toString("latin1"))?.[0] ?? "")) : after;
}

function* scrubbedRecords(fd: number, path: string, filler: Filler): Generator<Buffer> {
  const isLines = isJsonLines(path);
  const mustParse = holdsJson(path);
  for (const record of recordsOf(fd, !isLines)) {
    if (mustParse && !isJson(record) && record.toString().trim() !== "") throw new CannotScrub(DAMAGED);
    const scrubbed = scrubRecord(filler, record);
    yield scrubbed && isLines ? withoutBrokenSignatures(record, scrubbed) : (scrubbed ?? record);
  }
}

export function writeScrubbedText(path: string, draft: string, filler: Filler): void {
  const head = readHead(path, HEAD_BYTES);
  if (openerOf(head) || unopenedFormat(path, head)) throw new CannotScrub("it is compressed");
  const [source, copy] = [openSync(path, "r"), openSync(draft, "wx", 0o600)];
  try {
    for (const record of scrubbedRecords(source, path, filler)) writeFileSync(copy, record);
  } finally {
    closeSync(source);
    closeSync(copy);
  }
}
