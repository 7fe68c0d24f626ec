// What the guard shows of the user's files: some folders through an overlay, less what is hidden or replaced in them.
import { statOf } from "../../../system/files";
import { pathAndFoldersAbove } from "../mounts";

export interface Copy {
  readonly content: string | Buffer;
  readonly mode: number;
  readonly isRedacted: boolean;
}

export const copyOf = (path: string, content: string | Buffer, isRedacted = true): Copy => ({
  content,
  mode: (statOf(path)?.mode ?? 0o600) & 0o777,
  isRedacted,
});

/** Every path is real: it holds no link, except that a link itself can be hidden or replaced. */
export class HomeView {
  /** The folders that get an overlay. The home is the first. */
  readonly roots = new Set<string>();
  /** Hidden for what they hold. Only a setting of the user's shows one again. */
  readonly secret = new Set<string>();
  /** Hidden as not needed, or not searched. A part of one can still be shown. */
  readonly leftOut = new Set<string>();
  /** Those among the hidden paths that do not exist yet. */
  readonly missing = new Set<string>();
  readonly copies = new Map<string, Copy>();
  /** Those left out because they were too large to search. */
  readonly unsearched: string[] = [];

  isSecret = (path: string): boolean => pathAndFoldersAbove(path).some((it) => this.secret.has(it));

  /** The overlay that a path lies in. */
  rootOf = (path: string): string | undefined => pathAndFoldersAbove(path).find((it) => this.roots.has(it));

  isShown = (path: string): boolean => {
    const nearest = this.#decidedBy(path);
    return nearest !== undefined && this.roots.has(nearest) && !this.isSecret(path);
  };

  /** Hidden only because a folder above it did not exist. */
  isBelowMissing = (path: string): boolean => {
    const nearest = this.#decidedBy(path);
    return (
      nearest !== undefined &&
      nearest !== path &&
      this.missing.has(nearest) &&
      !this.roots.has(nearest) &&
      !this.isSecret(path)
    );
  };

  #decidedBy(path: string): string | undefined {
    return pathAndFoldersAbove(path).find((it) => this.roots.has(it) || this.leftOut.has(it));
  }

  hideMissing(path: string): void {
    this.leftOut.add(path);
    this.missing.add(path);
  }

  /** Gives a folder an overlay of its own, unless it is shown already or must not be. */
  showFolder(path: string): void {
    if (!this.isShown(path) && !this.isSecret(path) && !this.unsearched.includes(path)) this.roots.add(path);
  }
}
