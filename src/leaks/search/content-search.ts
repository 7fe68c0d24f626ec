// Searches a stream of bytes, and whatever is packed in it.
import { setImmediate } from "node:timers/promises";
import type { Target } from "../targets/target";
import { ByteReader, type Chunks, NO_BYTES } from "./archives/byte-reader";
import { endsLikeZip, HEAD_BYTES, openerOf, TAIL_BYTES, unopenedFormat } from "./archives/formats";
import { Allowance, DEEPEST, MEMBER_BYTES, type Member, type Opener } from "./archives/member";
import { collectGarbage } from "./collect-garbage";
import type { Searcher } from "./searcher";
import type { Tally } from "./tally";
import { TextSearch } from "./text-search";

const PAUSE_EVERY_MS = 100;
const COLLECT_EVERY_BYTES = 2 ** 23;

/** `members` are the names that lead to the place, outermost first. They may hold a secret. */
export type Result = { readonly members: readonly string[] } & (
  | { readonly kind: "content"; readonly target: Target; readonly tally: Tally }
  | { readonly kind: "name" | "notes"; readonly target: Target }
  | { readonly kind: "gap"; readonly reason: string }
);

export type Report = (result: Result) => void;

interface Place {
  readonly members: readonly string[];
  readonly name: string;
  readonly depth: number;
  readonly allowance: Allowance;
  readonly report: Report;
}

export class ContentSearch {
  /** After unpacking. */
  bytes = 0;
  readonly #text: TextSearch;
  #collectedAt = 0;
  #pausedAt = Date.now();

  constructor(private readonly searcher: Searcher) {
    this.#text = new TextSearch(searcher);
  }

  /** Throws only what `chunks` throws. */
  async search(chunks: Chunks, name: string, size: number, report: Report): Promise<void> {
    const allowance = new Allowance(size);
    try {
      await this.#searchAny(new ByteReader(chunks), { members: [], name, depth: 0, allowance, report });
    } catch (error) {
      if (!allowance.isSpent) throw error;
      report({ kind: "gap", members: [], reason: Allowance.GAP });
    }
  }

  /** Opens nothing. Each chunk may reuse the memory of the one before. */
  async searchBytes(chunks: Chunks, report: Report, members: readonly string[] = []): Promise<void> {
    let tail = NO_BYTES;
    try {
      for await (const chunk of chunks) {
        this.#text.push(chunk);
        this.bytes += chunk.length;
        tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
        this.#limitMemory();
        await this.letProgressShow();
      }
    } finally {
      for (const [target, tally] of this.#text.end()) report({ kind: "content", members, target, tally });
    }
    if (endsLikeZip(tail)) report({ kind: "gap", members, reason: "it ends like a zip, but does not start like one" });
  }

  /** Synchronous reads are several times quicker for small files, but keep timers and signals waiting. */
  async letProgressShow(): Promise<void> {
    if (Date.now() - this.#pausedAt < PAUSE_EVERY_MS) return;
    await setImmediate();
    this.#pausedAt = Date.now();
  }

  #limitMemory(): void {
    if (this.bytes - this.#collectedAt < COLLECT_EVERY_BYTES) return;
    collectGarbage();
    this.#collectedAt = this.bytes;
  }

  async #searchAny(reader: ByteReader, place: Place): Promise<void> {
    const { members, name, depth, report } = place;
    const head = await reader.peek(HEAD_BYTES).catch(async (error) => {
      await this.searchBytes([await reader.peek(0)], report, members);
      throw error;
    });
    if (head.length === 0) return;
    const gap = (reason: string): void => report({ kind: "gap", members, reason });
    const open = openerOf(head);
    const format = open ? undefined : unopenedFormat(name, head);
    if (format) gap(`envgate cannot open its format (${format})`);
    if (open && depth >= DEEPEST) gap(`it is inside ${DEEPEST} levels of archives`);
    else if (open) {
      const isWhole = await this.#searchMembers(open, reader, place);
      // What follows an archive may be another one.
      if (isWhole) return this.#searchAny(reader, { ...place, depth: depth + 1 });
      gap("it is damaged or cut short");
      // The rest of a damaged zip ends like one, which is no second gap.
      return this.searchBytes(reader.chunks(), (result) => result.kind === "gap" || report(result), members);
    }
    await this.searchBytes(reader.chunks(), report, members);
  }

  /** False if the archive is damaged. The error is dropped, since its message may quote the archive. */
  async #searchMembers(open: Opener, reader: ByteReader, place: Place): Promise<boolean> {
    try {
      for await (const member of open(reader, place.allowance)) await this.#searchMember(member, place);
      return true;
    } catch (error) {
      if (place.allowance.isSpent) throw error;
      return false;
    }
  }

  async #searchMember({ name, notes, content, rest, gap }: Member, parent: Place): Promise<void> {
    const { report, allowance, depth } = parent;
    allowance.spend(MEMBER_BYTES);
    const members = name === undefined ? parent.members : [...parent.members, name];
    const inName = this.searcher.targetsIn(name ?? "");
    for (const target of inName) report({ kind: "name", members, target });
    for (const target of this.searcher.targetsIn(notes ?? ""))
      if (!inName.has(target)) report({ kind: "notes", members, target });
    if (gap) report({ kind: "gap", members, reason: gap });
    const place = { ...parent, members, name: name ?? "", depth: depth + 1 };
    if (content) await this.#searchAny(new ByteReader(content), place);
    if (rest) await this.searchBytes(rest, report, members);
    await this.letProgressShow();
  }
}
