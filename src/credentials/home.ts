// Goes through the home, and finds its files with secrets and the folders that are private or not needed.
import { basename, delimiter, dirname, join, sep } from "node:path";
import { expandPath, getVariable, type Host } from "../base/host";
import { isUnder, isUnderAny, pathAndFoldersAbove } from "../base/paths";
import { entryAt, MIB, realPathOf, statOf } from "../system/files";
import { entriesOf, type FolderEntry, pathIn } from "../system/walk";
import type { CredentialFile } from "./file";
import { fileKind, isHistory, isPublicSshFile, marksBrowserProfile, nameSuggestsSecret } from "./file-names";
import { AGENT_FOLDER_VARIABLES, knownFiles } from "./known-files";
import { folderKind, hasKnownEntries } from "./place-index";
import { TOOL_FOLDER_VARIABLES } from "./places";
import { sourcedFiles } from "./shell/startup";
import { deepFiles, environmentFiles, installationOf, isInstallation, isSettingsName } from "./toolchains";
import type { Verdicts } from "./verdicts";

/** The limits that keep a launch quick. docs/guard.md states them. */
const MOST_IN_FOLDER = 1500;
const MOST_SEARCHED = 6000;
const MOST_LISTED = 30_000;
const MOST_BYTES = 32 * MIB;

const SHELL_FILE = /(rc|profile|env|alias(es)?|exports?|functions?|extra|\.(sh|zsh|bash|local))$/;
const SIGN_IN_FOLDER = /^\.?(auth|credentials?|secrets?|tokens?)$/;

/** What is known of a path, and of all below it that has no entry of its own. `missing` is where a known file could appear. */
export interface HomePath {
  readonly path: string;
  readonly kind: "searched" | "private" | "unrelated" | "too-large" | "missing";
}

export interface HomeInventory {
  /** The files with secrets, and each link to a file. */
  readonly files: readonly CredentialFile[];
  readonly paths: readonly HomePath[];
  /** The files in the home that a shell reads at its start. */
  readonly sourced: readonly string[];
}

/** Every path is real. */
export interface HomeRequest {
  readonly home: string;
  /** With the variables that the command will have, which say where its toolchains are. */
  readonly launchHost: Host;
  /** Not searched, nor is anything below them but for the known files. */
  readonly skipped: readonly string[];
  /** Passed over, since the caller deals with them. A folder among them can be given again under `settings`. */
  readonly handled?: readonly string[];
  /** More files and folders of the user's own settings. */
  readonly settings?: readonly string[];
}

/** What a secret makes secret: its own value in `settings`, its file in a `program`, and the whole folder if `unknown`. */
type Mode = "settings" | "program" | "unknown";

const isFolder = (path: string): boolean => statOf(path)?.isDirectory() === true;

class HomeSearch {
  readonly #files = new Map<string, CredentialFile>();
  readonly #paths = new Map<string, HomePath["kind"]>();
  readonly #passedOver: ReadonlySet<string>;
  readonly #waiting = new Map<string, Mode>();
  readonly #visited = new Set<string>();
  #searched = 0;
  #listed = 0;

  constructor(
    readonly host: Host,
    readonly request: HomeRequest,
    readonly verdicts: Verdicts,
  ) {
    this.#passedOver = new Set([...request.skipped, ...(request.handled ?? [])]);
  }

  run(): HomeInventory {
    const { home, skipped, settings = [] } = this.request;
    this.#markMovedAgentFolders();
    const sourced = sourcedFiles(this.host, (real) => isUnder(home, real) && !isUnderAny(skipped, real));
    // These come first, since the search would take a file that it does not know for all secret.
    for (const path of [...sourced, ...settings]) {
      if (isFolder(path)) this.#addFolder(path, () => this.#visitEntries(path, undefined, "settings"));
      else if (statOf(path)) this.#addFile(path, "settings");
      else this.#addFolder(path, () => {});
    }
    this.#addMovedToolchains();
    this.#visitEntries(home, "", "unknown");
    this.#addKnownFiles();
    this.#searchWaitingFolders();
    const paths = [...this.#paths].map(([path, kind]) => ({ path, kind }));
    return { files: [...this.#files.values()], paths, sourced };
  }

  #mark(path: string, kind: HomePath["kind"]): void {
    const earlier = this.#paths.get(path);
    // A folder that a link or PATH leads to is needed after all.
    if (earlier !== "private" && !(earlier === "searched" && kind === "unrelated")) this.#paths.set(path, kind);
  }

  #isPrivate = (path: string): boolean => pathAndFoldersAbove(path).some((it) => this.#paths.get(it) === "private");

  #folderNamedBy(variable: string): string | undefined {
    const { launchHost } = this.request;
    const value = getVariable(launchHost, variable);
    const real = value ? realPathOf(expandPath(launchHost, value, launchHost.cwd)) : undefined;
    return real && isFolder(real) ? real : undefined;
  }

  #markMovedAgentFolders(): void {
    const inUse = [this.request.home, ...(this.request.handled ?? [])];
    for (const [variable, usualPlace] of AGENT_FOLDER_VARIABLES) {
      const folder = usualPlace && this.#folderNamedBy(variable);
      if (folder && !inUse.some((it) => isUnder(folder, it))) this.#mark(folder, "private");
    }
  }

  #addMovedToolchains(): void {
    const { home, launchHost } = this.request;
    for (const [variable, place] of Object.entries(TOOL_FOLDER_VARIABLES)) {
      const folder = this.#folderNamedBy(variable);
      if (folder) this.#addFolder(folder, () => this.#visitFolder(folder, place, "unknown"));
    }
    for (const bin of getVariable(launchHost, "PATH")?.split(delimiter) ?? []) {
      const folder = installationOf(bin, home);
      if (!folder) continue;
      const visitEntries = (): void => this.#visitEntries(folder, undefined, "program");
      this.#addFolder(folder, isInstallation(folder) ? () => this.#visitToolchain(folder) : visitEntries);
    }
  }

  /** Searches a folder wherever it lies. */
  #addFolder(folder: string, visit: () => void): void {
    const { home, skipped } = this.request;
    if (isUnder(folder, home) || isUnderAny(skipped, folder) || this.#isPrivate(folder)) return;
    if (this.#paths.get(folder) !== "too-large") this.#mark(folder, "searched");
    visit();
  }

  /** Says whether the file is all secret. */
  #addFile(path: string, mode: Mode, isLink = false): boolean {
    const real = isLink ? realPathOf(path) : path;
    if (!real || this.#files.get(path)?.verdict === "mixed") return false;
    if (isHistory(basename(path))) {
      this.#mark(path, "private");
      this.#mark(real, "private");
      return true;
    }
    this.#searched++;
    let verdict = this.verdicts.of(real, path);
    if (verdict === "unsearchable" && mode === "program" && !nameSuggestsSecret(basename(path))) verdict = "clean";
    if (verdict === "mixed" && mode !== "settings" && fileKind(path) !== "settings") verdict = "secret";
    if (verdict !== "clean" || isLink) this.#files.set(path, { path, real, readAs: path, verdict, source: "home" });
    return verdict === "secret";
  }

  /** These can lie deep in a toolchain or in a private folder. */
  #addKnownFiles(): void {
    // Hundreds of them share a few folders, most of which do not exist.
    const realFolders = new Map<string, string | undefined>();
    /** The path with its folder resolved. Undefined if it is missing. */
    const locate = (path: string): string | undefined => {
      const parent = dirname(path);
      if (parent === path) return path;
      if (!realFolders.has(parent)) realFolders.set(parent, locate(parent) && realPathOf(parent));
      const folder = realFolders.get(parent);
      const located = folder && join(folder, basename(path));
      if (!located || this.#passedOver.has(located) || entryAt(located)) return located;
      this.#mark(located, "missing");
      return undefined;
    };
    for (const path of knownFiles(this.host).flatMap((file) => locate(file) ?? [])) {
      if (statOf(path)?.isFile() && !this.#passedOver.has(path))
        this.#addFile(path, "settings", entryAt(path)?.isSymbolicLink());
    }
  }

  /** `place` is the path in the home that the folder stands for, if any. */
  #visitFolder(folder: string, place: string | undefined, inherited: Mode): void {
    const kind = place === undefined ? undefined : folderKind(place);
    const mode = kind === "scripts" ? "settings" : inherited;
    if (this.#paths.get(folder) === "private" || this.#visited.has(folder)) return;
    if (kind === "private" || kind === "unrelated") this.#mark(folder, kind);
    else if (kind === "toolchain") this.#visitToolchain(folder, place);
    else if (place !== undefined && (kind || hasKnownEntries(place))) this.#visitEntries(folder, place, mode);
    else if (isInstallation(folder)) this.#visitToolchain(folder);
    else if (!this.#waiting.has(folder)) this.#waiting.set(folder, mode);
  }

  #visitToolchain(folder: string, place = ""): void {
    this.#visited.add(folder);
    for (const entry of entriesOf(folder) ?? []) {
      const path = pathIn(folder, entry.name);
      const isTelling = !entry.isDirectory() && (nameSuggestsSecret(entry.name) || fileKind(path) !== undefined);
      if (isTelling && statOf(path)?.isFile()) this.#addFile(path, "settings", entry.isSymbolicLink());
      else if (entry.isFile() && isSettingsName(entry.name)) this.#addIfSearchable(path);
      else if (entry.isDirectory() && SIGN_IN_FOLDER.test(entry.name)) this.#waiting.set(path, "settings");
    }
    for (const path of [...environmentFiles(folder), ...deepFiles(folder, place)]) this.#addIfSearchable(path);
  }

  /** A toolchain's own binary or large file is not counted, since hiding it could break the toolchain. */
  #addIfSearchable(path: string): void {
    const real = statOf(path) && realPathOf(path);
    if (real && this.verdicts.of(real) !== "unsearchable") this.#addFile(real, "settings");
  }

  /** Each entry is judged by itself, and has its own limit. */
  #visitEntries(folder: string, place: string | undefined, mode: Mode): void {
    if (this.#visited.has(folder)) return;
    this.#visited.add(folder);
    this.#waiting.delete(folder);
    const entries = entriesOf(folder);
    // Hiding the agent's own folder would take its instructions away.
    const most = this.request.settings?.includes(folder) ? MOST_SEARCHED : MOST_IN_FOLDER;
    if (!entries) this.#mark(folder, "private");
    else if (place !== "" && entries.length > most) this.#mark(folder, "too-large");
    else for (const entry of entries) this.#visitEntry(entry, folder, place, mode);
  }

  #visitEntry(entry: FolderEntry, folder: string, parentPlace: string | undefined, mode: Mode): void {
    const { name } = entry;
    const path = pathIn(folder, name);
    if (this.#passedOver.has(path)) return;
    const isInHome = parentPlace === "";
    const place = parentPlace === undefined ? undefined : isInHome ? name : `${parentPlace}/${name}`;
    const kind = place === undefined ? undefined : folderKind(place);
    const isDocument = isInHome && !name.startsWith(".") && kind === undefined && !hasKnownEntries(name);
    const isLink = entry.isSymbolicLink();
    const real = (isLink && realPathOf(path)) || path;
    if (kind === "private" || (parentPlace === ".ssh" && !isPublicSshFile(name))) {
      this.#mark(path, "private");
      this.#mark(real, "private");
    } else if (kind === "unrelated" || isDocument || name === ".git") {
      // A link stays, since the project may be reached through it.
      if (!isLink) this.#mark(path, "unrelated");
    } else if (entry.isDirectory()) {
      this.#visitFolder(path, place, mode);
    } else if (isLink && isFolder(real)) {
      this.#addFolder(real, () => this.#visitFolder(real, place, mode));
    } else {
      this.#addFile(path, isInHome && SHELL_FILE.test(name) ? "settings" : mode, isLink);
    }
  }

  /** The files below a folder, or undefined if there are too many to search. */
  #listFiles(root: string): Map<string, FolderEntry> | undefined {
    const files = new Map<string, FolderEntry>();
    const folders = [root];
    for (const folder of folders) {
      const entries = entriesOf(folder);
      this.#listed += entries?.length ?? 0;
      if (!entries || entries.some(({ name }) => marksBrowserProfile(name))) {
        this.#mark(folder, "private");
        continue;
      }
      if (files.size + folders.length + entries.length > MOST_IN_FOLDER || this.#listed > MOST_LISTED) return undefined;
      for (const entry of entries) {
        const path = pathIn(folder, entry.name);
        if (this.#passedOver.has(path) || this.#paths.get(path) === "private" || this.#visited.has(path)) continue;
        if (entry.name === ".git") this.#mark(path, "unrelated");
        else if (entry.isDirectory()) folders.push(path);
        else files.set(path, entry);
      }
    }
    return files;
  }

  /** False if the folder is too large to search. */
  #searchFolder(folder: string, mode: Mode): boolean {
    const files = this.#listed > MOST_LISTED ? undefined : this.#listFiles(folder);
    if (!files || this.#searched + files.size > MOST_SEARCHED) return false;
    for (const [path, entry] of files) {
      if (this.verdicts.bytesSearched > MOST_BYTES) return false;
      // A link to a folder holds nothing by itself.
      if (entry.isSymbolicLink() && isFolder(path)) continue;
      const isAllSecret = this.#addFile(path, mode, entry.isSymbolicLink());
      // A program that keeps one secret here may keep others that look like nothing.
      if (isAllSecret && mode === "unknown") this.#mark(folder, "private");
    }
    return true;
  }

  /** Known folders come first and caches last, in case the limits are reached. */
  #searchWaitingFolders(): void {
    const rank = ([folder, mode]: [string, Mode]): number =>
      (mode === "unknown" ? 1 : 0) + (folder.includes(`${sep}.cache${sep}`) ? 1 : 0);
    for (const [folder, mode] of [...this.#waiting].sort((a, b) => rank(a) - rank(b)))
      if (!this.#isPrivate(folder) && !this.#searchFolder(folder, mode)) this.#mark(folder, "too-large");
  }
}

export const searchHome = (host: Host, request: HomeRequest, verdicts: Verdicts): HomeInventory =>
  new HomeSearch(host, request, verdicts).run();
