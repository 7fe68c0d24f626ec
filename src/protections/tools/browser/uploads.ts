// The browser runs outside the sandbox and reads a file late, so it is given only checked, private copies.
import { constants, createWriteStream } from "node:fs";
import { type FileHandle, lstat, mkdir, open, readlink, realpath, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { errorCode } from "../../../base/errors";
import { expandPath, isWithin } from "../../../base/host";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { MIB, realPathOf } from "../../../system/files";
import type { LaunchFacts } from "../../facts";
import { type CallToolResult, GateError } from "../gate/spec";

const MAX_FILES = 10;
const MAX_BYTES_PER_CALL = 50 * MIB;
const MAX_BYTES_PER_LAUNCH = 1024 * MIB;

const refusal = (why: string): GateError => new GateError("UPLOAD_REFUSED", why);

/** The same error for every cause, so that it reveals nothing about files that the agent cannot see. */
const notAllowed = (): GateError =>
  refusal("an upload must be a regular file inside the project, and not a link, a .env file or a hidden one");

export class Uploads {
  #serial = 0;
  #stagedBytes = 0;

  constructor(
    readonly facts: LaunchFacts,
    readonly scratch: string,
  ) {}

  /** The copies stay until the launch ends, since a page reads them only when its form is sent. */
  async withCopies(paths: unknown, use: (copies: string[]) => Promise<CallToolResult>): Promise<CallToolResult> {
    if (!Array.isArray(paths) || !paths.every((path) => typeof path === "string")) {
      throw new GateError("BAD_ARGUMENT", "paths is a list of file names");
    }
    if (paths.length > MAX_FILES) throw refusal(`at most ${MAX_FILES} files can be uploaded at once`);
    const folder = join(this.scratch, "uploads", String(++this.#serial));
    const discard = (): Promise<void> => rm(folder, { recursive: true, force: true });
    const copies: string[] = [];
    let bytes = 0;
    try {
      for (const [index, path] of paths.entries()) {
        const source = resolve(this.facts.host.cwd, path);
        const copy = join(folder, String(index), basename(source));
        bytes += await this.#copy(source, copy, bytes);
        copies.push(copy);
      }
    } catch (error) {
      await discard();
      throw error instanceof GateError ? error : refusal(`the file could not be copied (${errorCode(error)})`);
    }
    this.#stagedBytes += bytes;
    const result = await use(copies);
    if (result.isError) {
      this.#stagedBytes -= bytes;
      await discard();
    }
    return result;
  }

  #isAllowed(real: string): boolean {
    const { host, root, confinement, profile, places } = this.facts;
    const holds = (folder: string): boolean => isWithin(host, realPathOf(folder) ?? folder, real);
    // envgate's own folders hold the browser's cookies, and a project can be the whole home.
    const hidden = [...profile.traits.paths.hide.map((it) => expandPath(host, it, root)), places.state, places.cache];
    return (
      holds(confinement?.project ?? root) &&
      !isDotenvName(basename(real)) &&
      ![...hidden, this.scratch].some(holds) &&
      (!confinement || confinement.canRead(real))
    );
  }

  /** Checks the file that was opened, since a folder above it can be swapped for a link at any moment. */
  async #isOpenedFileAllowed(file: FileHandle, path: string): Promise<boolean> {
    const real = await (this.facts.host.platform === "linux" ? readlink(`/proc/self/fd/${file.fd}`) : realpath(path));
    const [opened, named] = await Promise.all([file.stat({ bigint: true }), lstat(real, { bigint: true })]);
    return opened.isFile() && opened.dev === named.dev && opened.ino === named.ino && this.#isAllowed(real);
  }

  async #copy(source: string, copy: string, bytesSoFar: number): Promise<number> {
    const folder = realPathOf(dirname(source));
    const path = folder && join(folder, basename(source));
    // Merely opening a device can have effects.
    if (!path || !this.#isAllowed(path) || !(await lstat(path).catch(() => undefined))?.isFile()) throw notAllowed();
    const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(() => {
      throw notAllowed();
    });
    try {
      if (!(await this.#isOpenedFileAllowed(file, path).catch(() => false))) throw notAllowed();
      const { size } = await file.stat();
      if (bytesSoFar + size > MAX_BYTES_PER_CALL) {
        throw refusal(`at most ${MAX_BYTES_PER_CALL / MIB} MiB can be uploaded at once`);
      }
      if (this.#stagedBytes + bytesSoFar + size > MAX_BYTES_PER_LAUNCH) {
        throw refusal(`at most ${MAX_BYTES_PER_LAUNCH / MIB} MiB can be uploaded in one launch`);
      }
      await mkdir(dirname(copy), { recursive: true, mode: 0o700 });
      // A file that grows meanwhile is cut at the size that was checked.
      const content = file.createReadStream({ end: Math.max(size - 1, 0) });
      await pipeline(content, createWriteStream(copy, { flags: "wx", mode: 0o600 }));
      return size;
    } finally {
      await file.close();
    }
  }
}
