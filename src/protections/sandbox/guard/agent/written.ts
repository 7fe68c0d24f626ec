// Reads what the command wrote in the overlays. It chose every name and link there, so no link is followed.
import {
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  openSync,
  readFileSync,
  readlinkSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { pathAndFoldersAbove } from "../../../../base/paths";
import { entryAt, MIB, realPathOf } from "../../../../system/files";
import { walk } from "../../../../system/walk";

const LARGEST_FILE = 256 * MIB;

export class Written {
  /** `uppers` gives the real path of the upper folder for each overlaid one. */
  constructor(readonly uppers: Readonly<Record<string, string>>) {}

  /** Where a write to this real path goes. */
  placeOf(path: string): string | undefined {
    const root = pathAndFoldersAbove(path).find((it) => Object.hasOwn(this.uppers, it));
    return root && join(this.uppers[root] ?? "", relative(root, path));
  }

  #withFile<Result>(path: string, access: number, use: (fd: number) => Result): Result | undefined {
    const place = this.placeOf(path);
    if (!place || !entryAt(place)?.isFile()) return undefined;
    const fd = openSync(place, access | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(fd);
      // The command may still be running, so only the open file can tell that no folder on the way was a link.
      const isInPlace = readlinkSync(`/proc/self/fd/${fd}`) === place;
      return isInPlace && stats.isFile() && stats.size <= LARGEST_FILE ? use(fd) : undefined;
    } finally {
      closeSync(fd);
    }
  }

  /** Undefined unless a regular file is there. */
  read(path: string): Buffer | undefined {
    return this.#withFile(path, constants.O_RDONLY, (fd) => readFileSync(fd));
  }

  /** Only if a regular file is there. It is written in place, since a mounted overlay does not notice a rename. */
  overwrite(path: string, content: Buffer): void {
    this.#withFile(path, constants.O_WRONLY, (fd) => {
      writeFileSync(fd, content);
      ftruncateSync(fd, content.length);
    });
  }

  /** The real paths of the files that were written below a folder since `time`. */
  filesBelow(folder: string, time: number): string[] {
    const place = this.placeOf(folder);
    if (!place || realPathOf(place) !== place) return [];
    const files: string[] = [];
    walk(place, (entry, parent) => {
      const path = join(parent, entry.name);
      if (entry.isFile() && (entryAt(path)?.mtimeMs ?? 0) > time) files.push(join(folder, relative(place, path)));
      return true;
    });
    return files;
  }
}
