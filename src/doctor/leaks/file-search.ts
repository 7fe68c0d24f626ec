import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../../base/errors";
import { type Host, isWithin } from "../../base/host";
import { CHUNK } from "../../policy/matcher/window";
import type { Finding } from "../../report/check";
import { realPathOf } from "../../system/files";
import { openerOf, unopenedFormat } from "./archives/formats";
import { ContentSearch, type Report, type Result } from "./content-search";
import { FindingList } from "./finding-list";
import { GitObjects, gitDirectoryHolding, gitDirectoryOf } from "./git-objects";
import { type HistoryReport, searchHistory } from "./history";
import type { Searcher } from "./searcher";
import type { Target } from "./targets";
import { type Entry, walk } from "./walk";

const ARCHIVE_READ_BYTES = 2 ** 18;

function* chunksOf(fd: number, from: number, size: number, nextBuffer: () => Buffer): Generator<Buffer> {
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

/** One search through files and folders: what it found, and what it could not look into. */
export class FileSearch {
  readonly leaks = new FindingList();
  readonly gaps = new FindingList();
  files = 0;
  readonly #content: ContentSearch;
  readonly #buffer = Buffer.allocUnsafe(CHUNK);
  readonly #gitDirectories = new Set<string>();

  constructor(
    private readonly host: Host,
    private readonly searcher: Searcher,
    /** The searcher also knows the ignored variables, to keep them out of paths. */
    private readonly wanted: readonly Target[],
  ) {
    this.#content = new ContentSearch(searcher);
  }

  get bytes(): number {
    return this.#content.bytes;
  }

  async search(roots: readonly string[]): Promise<void> {
    const realRoots = roots.flatMap((root) => realPathOf(root) ?? []);
    for (const root of roots) {
      for (const entry of walk(root)) {
        this.#searchName(entry.path.toString(), root);
        await this.#searchEntry(entry, realRoots);
        await this.#content.letProgressShow();
      }
    }
  }

  #searchName(path: string, root: string): void {
    const variablesIn = (text: string): Set<string> => this.searcher.variablesIn(text.slice(dirname(root).length));
    for (const variable of variablesIn(path)) {
      if (!variablesIn(dirname(path)).has(variable)) this.#report(path, { kind: "name", variable, members: [] });
    }
  }

  async #searchEntry({ path, kind, error }: Entry, realRoots: readonly string[]): Promise<void> {
    const name = path.toString();
    if (kind === "file" && !this.#isInSearchedHistory(name)) await this.#searchFile(path);
    if (kind === "folder") await this.#searchHistory(gitDirectoryOf(name));
    if (kind === "special") this.#gap(name, "it is a pipe, a socket or a device");
    if (kind === "unreadable") this.#gap(name, `it cannot be read (${error})`);
    if (kind !== "link") return;
    const target = realPathOf(name);
    const isCovered = target !== undefined && realRoots.some((root) => isWithin(this.host, root, target));
    if (!isCovered) this.#gap(name, `it is a link ${target ? "out of the paths given" : "to nothing"}`);
  }

  #isInSearchedHistory(file: string): boolean {
    return this.#gitDirectories.has(gitDirectoryHolding(file) ?? "");
  }

  async #searchHistory(directory: string | undefined): Promise<void> {
    if (directory === undefined) return;
    const git = new GitObjects(this.host, directory);
    const report: HistoryReport = (result, origin) => this.#report(directory, result, origin);
    // If git fails, the objects are searched as files. Any folder can be made to look like a repository.
    if (await searchHistory(git, this.#content, this.searcher, report)) this.#gitDirectories.add(directory);
  }

  async #searchFile(path: Buffer): Promise<void> {
    const name = path.toString();
    let fd: number | undefined;
    try {
      // Without O_NONBLOCK, a file that has just been replaced by a pipe would never open.
      fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      await this.#searchOpenFile(fd, name);
      this.files++;
    } catch (error) {
      this.#gap(name, `it cannot be read (${errorCode(error)})`);
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }

  async #searchOpenFile(fd: number, path: string): Promise<void> {
    // A log that is still growing must not hold the search for ever. Some virtual files claim to be empty.
    const stated = fstatSync(fd).size;
    const size = stated || Number.POSITIVE_INFINITY;
    const reused = (from: number): Iterable<Buffer> => chunksOf(fd, from, size, () => this.#buffer);
    const report: Report = (result) => this.#report(path, result);
    const head = this.#buffer.subarray(0, readSync(fd, this.#buffer, 0, CHUNK, 0));
    if (!openerOf(head) && !unopenedFormat(path, head))
      return this.#content.searchBytes(startingWith(head, reused(head.length)), report);

    const found = new Set<string>();
    let hasGap = false;
    const chunks = chunksOf(fd, 0, size, () => Buffer.allocUnsafe(Math.min(size, ARCHIVE_READ_BYTES)));
    const isArchive = openerOf(head) !== undefined;
    await this.#content.search(chunks, path, stated, (result) => {
      if (result.kind !== "gap") found.add(result.variable);
      else hasGap ||= result.members.length === 0;
      report(result);
    });
    // The part of an archive that could not be opened may hold a secret as it is.
    if (!isArchive || !hasGap) return;
    await this.#content.searchBytes(reused(0), (result) => {
      if (result.kind !== "gap" && !found.has(result.variable)) report(result);
    });
  }

  #gap(path: string, reason: string): void {
    this.#report(path, { kind: "gap", members: [], reason });
  }

  #report(path: string, result: Result, origin?: string): void {
    if (result.kind === "gap") {
      this.gaps.add(undefined, () => this.#describe(path, result, origin));
      return;
    }
    const targets = this.wanted.filter(({ variable }) => variable === result.variable);
    const isItsOwnFile = targets.some(({ file }) => file !== undefined && file === realPathOf(path));
    if (targets.length > 0 && !isItsOwnFile)
      this.leaks.add(result.variable, () => this.#describe(path, result, origin));
  }

  #describe(path: string, result: Result, origin: string | undefined): Finding {
    const file = this.searcher.maskPath(path);
    const members = result.members.map((name) => this.searcher.maskMember(name)).join(" > ");
    const place = [members, origin].filter(Boolean).join(" in ");
    if (result.kind === "gap") return { file, message: `not searched: ${place && `${place}: `}${result.reason}` };
    const { variable } = result;
    const isFile = this.wanted.some((target) => target.variable === variable && target.file !== undefined);
    const subject = isFile ? `a secret from the file ${variable}` : `the value of ${variable}`;
    if (result.kind !== "content") {
      const part = result.kind === "name" ? "name" : "header";
      return { file, variable, message: `${subject} is in ${place ? `the ${part} of ${place}` : `this ${part}`}` };
    }
    const more = result.hasMore ? ", and on other lines" : "";
    if (!place) return { file, variable, line: result.line, message: `${subject} is here${more}` };
    return { file, variable, message: `${subject} is in ${place}, line ${result.line}${more}` };
  }
}
