// Goes through the home, and decides for each entry whether it is shown, hidden or replaced by a redacted copy.
import { type Dirent, readdirSync } from "node:fs";
import { basename } from "node:path";
import { fileKind, mayHoldSecret } from "../../../policy/detect/files";
import { MIB, realPathOf, statOf, tryReadBytes } from "../../../system/files";
import { isUnder, isUnderAny } from "../mounts";
import { type FileVerdicts, redactedText } from "./file-verdicts";
import { copyOf, HomeView } from "./home-view";
import { deepFiles, environmentFiles, isInstallation, isSettingsName } from "./installations";
import { hasKnownEntries, isPublicSshFile, marksBrowserProfile, placeKind } from "./known-places";

/** The limits that keep a launch quick. docs/guard.md states them. */
const MOST_IN_ENTRY = 1500;
const MOST_SEARCHED = 6000;
const MOST_LISTED = 30_000;
const MOST_BYTES = 32 * MIB;

/** What a secret costs: its own value in `settings`, its file in a `program`, and the whole folder if `unknown`. */
export type SearchMode = "settings" | "program" | "unknown";

const SHELL_FILE = /(rc|profile|env|alias(es)?|exports?|functions?|extra|\.(sh|zsh|bash|local))$/;

const SIGN_IN_FOLDER = /^\.?(auth|credentials?|secrets?|tokens?)$/;

function entriesOf(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return undefined;
  }
}

export interface SearchOptions {
  readonly home: string;
  readonly verdicts: FileVerdicts;
  /** The keys that `pass` lets through. */
  readonly keep: readonly string[];
  /** Mounted as they really are, so that searching them here would change nothing. */
  readonly mountedFolders: readonly string[];
}

export class HomeSearch {
  readonly view = new HomeView();
  /** The launched agent's own files and folders. The search leaves them to whoever added them here. */
  readonly ownFiles = new Set<string>();
  readonly #pending = new Map<string, SearchMode>();
  readonly #visited = new Set<string>();
  readonly #wantedFolders: string[] = [];
  readonly #linkedFiles = new Map<string, string>();
  #searched = 0;
  #listed = 0;

  constructor(readonly options: SearchOptions) {
    this.view.roots.add(options.home);
  }

  /** Searches a folder as the known place that it stands for, and shows it wherever it lies. */
  addPlace(folder: string, place: string): void {
    this.#add(folder, () => this.#visitFolder(folder, place, "unknown"));
  }

  /** Searches a folder that has no known place, and shows it wherever it lies. `isSplit` gives each entry its own limit. */
  addFolder(folder: string, mode: SearchMode, isSplit = false): void {
    this.#add(folder, () => {
      if (mode === "program" && isInstallation(folder)) this.#visitToolchain(folder);
      else if (isSplit) this.#visitEntries(folder, undefined, mode);
      else this.#pending.set(folder, mode);
    });
  }

  #add(folder: string, visit: () => void): void {
    const { home, mountedFolders } = this.options;
    if (isUnder(folder, home) || isUnderAny(mountedFolders, folder) || this.view.isSecret(folder)) return;
    this.#wantedFolders.push(folder);
    visit();
  }

  /** Hides or replaces one file as it needs. Says whether it holds a secret. */
  addFile(path: string, mode: SearchMode, isLink = false): boolean {
    const { verdicts, keep } = this.options;
    const real = isLink ? realPathOf(path) : path;
    if (!real || this.view.copies.has(path)) return false;
    const verdict = verdicts.of(real, path);
    this.#searched++;
    if (verdict === "clean" || (verdict === "opaque" && mode === "program" && !mayHoldSecret(basename(path)))) {
      if (isLink) this.#linkedFiles.set(path, real);
      return false;
    }
    const isSettings = mode === "settings" || fileKind(path) === "settings";
    const text = verdict === "mixed" && isSettings ? redactedText(real, path, keep) : undefined;
    const isSecret = verdict !== "opaque";
    // What a link leads to may be shown under its own name too.
    for (const target of new Set(isSecret ? [path, real] : [path])) {
      if (text === undefined) this.view.secret.add(target);
      else this.view.copies.set(target, copyOf(real, text));
    }
    return isSecret && text === undefined;
  }

  #visitFolder(folder: string, place: string | undefined, inherited: SearchMode): void {
    const kind = place === undefined ? undefined : placeKind(place);
    const mode = kind === "settings" ? kind : inherited;
    if (this.options.mountedFolders.includes(folder) || this.view.secret.has(folder) || this.#visited.has(folder))
      return;
    if (kind === "private") this.view.secret.add(folder);
    else if (kind === "unrelated") this.view.leftOut.add(folder);
    else if (kind === "toolchain") this.#visitToolchain(folder, place);
    else if (place !== undefined && (hasKnownEntries(place) || kind)) this.#visitEntries(folder, place, mode);
    else if (isInstallation(folder)) this.#visitToolchain(folder);
    else if (!this.#pending.has(folder)) this.#pending.set(folder, mode);
  }

  #visitToolchain(folder: string, place = ""): void {
    this.#visited.add(folder);
    for (const entry of entriesOf(folder) ?? []) {
      // A cache can have thousands of entries, and `join` is slow.
      const path = `${folder}/${entry.name}`;
      const isTelling = !entry.isDirectory() && (mayHoldSecret(entry.name) || fileKind(path) !== undefined);
      if (isTelling && statOf(path)?.isFile()) this.addFile(path, "settings", entry.isSymbolicLink());
      else if (entry.isFile() && isSettingsName(entry.name)) this.#addIfReadable(path);
      else if (entry.isDirectory() && SIGN_IN_FOLDER.test(entry.name)) this.#pending.set(path, "settings");
    }
    for (const path of [...environmentFiles(folder), ...deepFiles(folder, place)]) this.#addIfReadable(path);
  }

  /** A toolchain's own binary or large file stays, since hiding it could break the toolchain. */
  #addIfReadable(path: string): void {
    const real = statOf(path) && realPathOf(path);
    if (real && this.options.verdicts.of(real) !== "opaque") this.addFile(real, "settings");
  }

  #visitEntries(folder: string, place: string | undefined, mode: SearchMode): void {
    if (this.#visited.has(folder)) return;
    this.#visited.add(folder);
    this.#pending.delete(folder);
    const entries = entriesOf(folder) ?? [];
    if (place !== "" && entries.length > MOST_IN_ENTRY) this.#leaveUnsearched(folder);
    else for (const entry of entries) this.#visitEntry(entry, folder, place, mode);
  }

  #visitEntry(entry: Dirent, folder: string, parent: string | undefined, mode: SearchMode): void {
    const { name } = entry;
    const path = `${folder}/${name}`;
    if (this.ownFiles.has(path)) return;
    const place = parent === undefined ? undefined : parent ? `${parent}/${name}` : name;
    const isKnown = place !== undefined && (placeKind(place) !== undefined || hasKnownEntries(place));
    const isPrivate = (place && placeKind(place) === "private") || (parent === ".ssh" && !isPublicSshFile(name));
    const isUnrelated =
      name === ".git" ||
      (place && placeKind(place) === "unrelated") ||
      (parent === "" && !name.startsWith(".") && !isKnown);
    const isLink = entry.isSymbolicLink();
    const real = (isLink && realPathOf(path)) || path;
    if (isPrivate) {
      this.view.secret.add(path).add(real);
    } else if (isUnrelated) {
      // Documents and other projects. A link stays, since the project may be reached through it.
      if (!isLink) this.view.leftOut.add(path);
    } else if (entry.isDirectory()) {
      this.#visitFolder(path, place, mode);
    } else if (isLink && statOf(real)?.isDirectory()) {
      this.#add(real, () => this.#visitFolder(real, place, mode));
    } else {
      this.addFile(path, parent === "" && SHELL_FILE.test(name) ? "settings" : mode, isLink);
    }
  }

  #leaveUnsearched(folder: string): void {
    this.view.leftOut.add(folder);
    this.view.unsearched.push(folder);
  }

  /** The files below a folder, or undefined if there are too many to search. */
  #listFiles(root: string): Map<string, Dirent> | undefined {
    const files = new Map<string, Dirent>();
    const folders = [root];
    for (const folder of folders) {
      const entries = entriesOf(folder);
      this.#listed += entries?.length ?? 0;
      if (!entries || entries.some(({ name }) => marksBrowserProfile(name) || name.includes("\uFFFD"))) {
        this.view.secret.add(folder);
        continue;
      }
      if (files.size + folders.length + entries.length > MOST_IN_ENTRY || this.#listed > MOST_LISTED) return undefined;
      for (const entry of entries) {
        const path = `${folder}/${entry.name}`;
        if (
          this.ownFiles.has(path) ||
          this.view.secret.has(path) ||
          this.#visited.has(path) ||
          this.options.mountedFolders.includes(path)
        )
          continue;
        if (entry.name === ".git") this.view.leftOut.add(path);
        else if (entry.isDirectory()) folders.push(path);
        else files.set(path, entry);
      }
    }
    return files;
  }

  /** False if the folder is too large to search. */
  #searchFolder(folder: string, mode: SearchMode): boolean {
    const files = this.#listed > MOST_LISTED ? undefined : this.#listFiles(folder);
    if (!files || this.#searched + files.size > MOST_SEARCHED) return false;
    for (const [path, entry] of files) {
      if (this.options.verdicts.bytesSearched > MOST_BYTES) return false;
      // A link to a folder shows nothing by itself.
      if (entry.isSymbolicLink() && statOf(path)?.isDirectory()) continue;
      const holdsSecret = this.addFile(path, mode, entry.isSymbolicLink());
      // A program that keeps one secret here may keep others that look like nothing.
      if (holdsSecret && mode === "unknown") {
        this.view.secret.add(folder);
        break;
      }
    }
    return true;
  }

  visitHome(): void {
    this.#visitEntries(this.options.home, "", "unknown");
  }

  /** Searches the folders that are still waiting, known ones first and caches last, in case the limits are reached. */
  finish(): HomeView {
    const rank = ([folder, mode]: [string, SearchMode]): number =>
      (mode === "unknown" ? 1 : 0) + (folder.includes("/.cache/") ? 1 : 0);
    for (const [folder, mode] of [...this.#pending].sort((a, b) => rank(a) - rank(b)))
      if (!this.view.isSecret(folder) && !this.#searchFolder(folder, mode)) this.#leaveUnsearched(folder);
    for (const folder of this.#wantedFolders.sort()) this.view.showFolder(folder);
    // Dotfile managers link to files in a repository, which stays hidden.
    for (const [link, real] of this.#linkedFiles) {
      const isReachable = this.view.isShown(real) || isUnderAny(this.options.mountedFolders, real);
      const bytes = isReachable || (statOf(real)?.mode ?? 0) & 0o111 ? undefined : tryReadBytes(real, MIB);
      if (bytes && !this.view.isSecret(real)) this.view.copies.set(link, copyOf(real, bytes, false));
    }
    return this.view;
  }
}
