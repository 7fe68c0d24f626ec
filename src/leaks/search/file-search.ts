import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../../base/errors";
import { type Host, isWithin } from "../../base/host";
import { CHUNK } from "../../policy/matcher/window";
import { realPathOf, statOf } from "../../system/files";
import type { Target } from "../targets/target";
import { openerOf, unopenedFormat } from "./archives/formats";
import { ContentSearch, type Report, type Result } from "./content-search";
import { databaseOf, readingDatabase, rowsOf, startsLikeDatabase, tablesOf } from "./database";
import { GitObjects, gitDirectoryHolding, gitDirectoryOf } from "./git-objects";
import { type HistoryReport, searchHistory } from "./history";
import type { Searcher } from "./searcher";
import { type Entry, walk } from "./walk";

const ARCHIVE_READ_BYTES = 2 ** 18;

export function* chunksOf(fd: number, from: number, size: number, nextBuffer: () => Buffer): Generator<Buffer> {
  for (let done = from; done < size; ) {
    const buffer = nextBuffer();
    const length = readSync(fd, buffer, 0, buffer.length, done);
    if (length === 0) return;
    done += length;
    yield buffer.subarray(0, length);
  }
}

function* startingWith(head: Buffer, rest: Iterable<Buffer>): Generator<Buffer> {
  yield head;
  yield* rest;
}

/** The bytes that follow a value in a database's page can pass for a few more of its characters. */
const STRAY_BYTES = 4;

/** In a database's bytes, a page's end cuts a token short and the next column lengthens it. It is still the same token. */
function isPieceOfOne({ shape, texts: [piece = ""] }: Target, found: ReadonlySet<Target>): boolean {
  const overlaps = (text: string): boolean => text.startsWith(piece.slice(0, -STRAY_BYTES)) || piece.startsWith(text);
  return shape !== undefined && [...found].some(({ texts }) => texts.some(overlaps) || texts[0]?.includes(piece));
}

/** `origin` is the commit or the git object that a result is in. */
export type FileReport = (path: string, result: Result, origin?: string) => void;

/** One search through files and folders. */
export class FileSearch {
  files = 0;
  readonly content: ContentSearch;
  readonly #buffer = Buffer.allocUnsafe(CHUNK);
  readonly #gitDirectories = new Set<string>();

  constructor(
    private readonly host: Host,
    private readonly searcher: Searcher,
    private readonly report: FileReport,
  ) {
    this.content = new ContentSearch(searcher);
  }

  get bytes(): number {
    return this.content.bytes;
  }

  async search(roots: readonly string[]): Promise<void> {
    const realRoots = roots.flatMap((root) => realPathOf(root) ?? []);
    for (const root of roots) {
      for (const entry of walk(root)) {
        this.#searchName(entry.path.toString(), root);
        await this.#searchEntry(entry, realRoots);
        await this.content.letProgressShow();
      }
    }
  }

  #searchName(path: string, root: string): void {
    const targetsIn = (text: string): Set<Target> => this.searcher.targetsIn(text.slice(dirname(root).length));
    for (const target of targetsIn(path)) {
      if (!targetsIn(dirname(path)).has(target)) this.report(path, { kind: "name", target, members: [] });
    }
  }

  async #searchEntry({ path, kind, error }: Entry, realRoots: readonly string[]): Promise<void> {
    const name = path.toString();
    if (kind === "file" && !this.#isSearchedWithOthers(name, realRoots)) await this.searchFile(path);
    if (kind === "folder") await this.#searchHistory(gitDirectoryOf(name));
    if (kind === "special") this.#gap(name, "it is a pipe, a socket or a device");
    if (kind === "unreadable") this.#gap(name, `it cannot be read (${error})`);
    if (kind !== "link") return;
    const target = realPathOf(name);
    const isCovered = target !== undefined && realRoots.some((root) => isWithin(this.host, root, target));
    if (!isCovered) this.#gap(name, `it is a link ${target ? "out of the paths given" : "to nothing"}`);
  }

  /** git's objects are searched with their repository, and a database's log with the database. */
  #isSearchedWithOthers(file: string, realRoots: readonly string[]): boolean {
    const database = databaseOf(file);
    if (database) return realRoots.some((root) => isWithin(this.host, root, realPathOf(database) ?? database));
    return this.#gitDirectories.has(gitDirectoryHolding(file) ?? "");
  }

  async #searchHistory(directory: string | undefined): Promise<void> {
    if (directory === undefined) return;
    const git = new GitObjects(this.host, directory);
    const report: HistoryReport = (result, origin) => this.report(directory, result, origin);
    // If git fails, the objects are searched as files. Any folder can be made to look like a repository.
    if (await searchHistory(git, this.content, this.searcher, report)) this.#gitDirectories.add(directory);
  }

  async searchFile(path: Buffer): Promise<void> {
    const name = path.toString();
    if (await this.#withOpenFile(path, (fd) => this.#searchOpenFile(fd, name))) this.files++;
  }

  /** False if it could not be read. */
  async #withOpenFile(path: Buffer, search: (fd: number) => Promise<void>): Promise<boolean> {
    let fd: number | undefined;
    try {
      // Without O_NONBLOCK, a file that has just been replaced by a pipe would never open.
      fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      await search(fd);
      return true;
    } catch (error) {
      this.#gap(path.toString(), `it cannot be read (${errorCode(error)})`);
      return false;
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }

  async #searchOpenFile(fd: number, path: string): Promise<void> {
    // A log that is still growing must not hold the search for ever. Some virtual files claim to be empty.
    const stated = fstatSync(fd).size;
    const size = stated || Number.POSITIVE_INFINITY;
    const reused = (from: number): Iterable<Buffer> => chunksOf(fd, from, size, () => this.#buffer);
    const report: Report = (result) => this.report(path, result);
    const head = this.#buffer.subarray(0, readSync(fd, this.#buffer, 0, CHUNK, 0));
    if (startsLikeDatabase(head)) return this.#searchDatabase(path);
    if (!openerOf(head) && !unopenedFormat(path, head))
      return this.content.searchBytes(startingWith(head, reused(head.length)), report);

    const found = new Set<Target>();
    let hasGap = false;
    const chunks = chunksOf(fd, 0, size, () => Buffer.allocUnsafe(Math.min(size, ARCHIVE_READ_BYTES)));
    const isArchive = openerOf(head) !== undefined;
    await this.content.search(chunks, path, stated, (result) => {
      if (result.kind !== "gap") found.add(result.target);
      else hasGap ||= result.members.length === 0;
      report(result);
    });
    // The part of an archive that could not be opened may hold a secret as it is.
    if (!isArchive || !hasGap) return;
    await this.content.searchBytes(reused(0), (result) => {
      if (result.kind !== "gap" && !found.has(result.target)) report(result);
    });
  }

  async #searchDatabase(path: string): Promise<void> {
    const found = new Set<Target>();
    const inRows: Report = (result) => {
      if (result.kind === "gap") return;
      found.add(result.target);
      this.report(path, result);
    };
    const isWhole = await readingDatabase(path, async (database) => {
      for (const table of tablesOf(database)) {
        // A virtual table's module may be missing here. What it stores is then in tables of its own.
        await this.content.searchBytes(rowsOf(database, table), inRows, [`table ${table.name}`]).catch((error) => {
          if (!table.isVirtual) throw error;
        });
      }
      return true;
    }).catch(() => false);
    if (!isWhole) this.#gap(path, "its rows cannot be read: it is damaged, or was being written");

    // Deleted rows stay in the files.
    const inBytes: Report = (result) => {
      if (result.kind === "gap" || found.has(result.target) || isPieceOfOne(result.target, found)) return;
      found.add(result.target);
      this.report(path, { ...result, members: [isWhole ? "deleted rows" : "its bytes"] });
    };
    for (const file of ["", "-wal", "-journal"].map((ending) => path + ending).filter(statOf)) {
      await this.#withOpenFile(Buffer.from(file), (fd) =>
        this.content.searchBytes(
          chunksOf(fd, 0, fstatSync(fd).size, () => this.#buffer),
          inBytes,
        ),
      );
    }
  }

  #gap(path: string, reason: string): void {
    this.report(path, { kind: "gap", members: [], reason });
  }
}
