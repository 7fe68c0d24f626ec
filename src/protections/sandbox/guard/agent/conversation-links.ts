// For an agent that keeps all projects' conversations in one tree. This project gets a tree of hard links to its own,
// so a conversation that goes on inside is the real file, and the start costs no mount or copy for each.
import { linkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { MixedConversations } from "../../../../agents/guard";
import { asTable, parseJson } from "../../../../base/data";
import { isUnderAny } from "../../../../base/paths";
import {
  entryAt,
  listFolder,
  makePrivateFolder,
  readHead,
  realPathOf,
  statOf,
  tryReadText,
  writeAtomically,
} from "../../../../system/files";
import { randomHex } from "../../../../system/random";
import { removeTree } from "../../../../system/remove";
import { walk } from "../../../../system/walk";
import { resolveAhead } from "../../links";
import type { AgentPlaces } from "./places";

const HEAD_BYTES = 4096;
const UNUSED_INDEX_MS = 7 * 24 * 3_600_000;

/** Beside the real tree, since a hard link cannot leave its file system. */
export const linksFolderOf = ({ folder }: MixedConversations): string =>
  join(dirname(resolveAhead(folder).real), ".envgate-guard");

/** What one folder of the real tree held at its time of last change. */
interface Listing {
  readonly changedAt: number;
  readonly folders: readonly string[];
  readonly own: readonly string[];
}

interface Stored {
  readonly version: 1;
  listings: Record<string, Listing>;
  /** The size of each linked conversation, by its path in the tree. */
  sizes: Record<string, number>;
  /** The name of the index that is up to date with them. */
  index: string;
}

const nothingStored = (): Stored => ({ version: 1, listings: {}, sizes: {}, index: "" });

function replaceWithLink(source: string, path: string): void {
  makePrivateFolder(dirname(path));
  // Another launch's command can change this project's tree meanwhile.
  if ([source, path].some((it) => realPathOf(dirname(it)) !== dirname(it))) return;
  const draft = `${path}.${randomHex(4)}.tmp`;
  linkSync(source, draft);
  if (entryAt(draft)?.isFile()) renameSync(draft, path);
  rmSync(draft, { force: true });
}

export class ConversationLinks {
  readonly real: string;
  /** What is mounted in place of the real tree. */
  readonly tree: string;
  /** Once the tree is opened, it leads to the index that is up to date. */
  readonly indexLink: string;
  readonly #folder: string;
  #stored: Stored = nothingStored();

  constructor(
    readonly places: AgentPlaces,
    readonly kind: MixedConversations,
  ) {
    this.real = resolveAhead(kind.folder).real;
    this.#folder = join(linksFolderOf(kind), "v1", places.key);
    this.tree = join(this.#folder, "conversations");
    this.indexLink = join(this.#folder, "index");
  }

  #load(): void {
    const stored = parseJson(tryReadText(join(this.#folder, "links.json")));
    this.#stored = { ...nothingStored(), ...(stored.version === 1 && asTable(stored)) };
  }

  get ids(): Set<string> {
    return new Set(Object.keys(this.#stored.sizes).flatMap((path) => this.kind.idOf(basename(path)) ?? []));
  }

  get index(): string {
    return join(this.#folder, "indexes", this.#stored.index);
  }

  #isOwn = (head: Buffer): boolean => isUnderAny(this.places.projectFolders, this.kind.cwdOf(head.toString()) ?? "");

  #list(folder: string): Listing {
    const listing = { changedAt: statOf(folder)?.mtimeMs ?? 0, folders: [] as string[], own: [] as string[] };
    walk(folder, (entry) => {
      if (entry.isDirectory()) listing.folders.push(entry.name);
      if (!entry.isFile() || !this.kind.idOf(entry.name)) return false;
      const head = readHead(join(folder, entry.name), HEAD_BYTES);
      if (this.#isOwn(head)) listing.own.push(entry.name);
      // It has only just been made, so the folder must be read again.
      if (head.length === 0) listing.changedAt = -1;
      return false;
    });
    return listing;
  }

  #ownInRealTree(): Set<string> {
    const listings: Stored["listings"] = {};
    const own = new Set<string>();
    const folders = ["."];
    for (const folder of folders) {
      const path = join(this.real, folder);
      const known = this.#stored.listings[folder];
      const listing = known && known.changedAt === statOf(path)?.mtimeMs ? known : this.#list(path);
      listings[folder] = listing;
      folders.push(...listing.folders.map((name) => join(folder, name)));
      for (const name of listing.own) own.add(join(folder, name));
    }
    this.#stored.listings = listings;
    return own;
  }

  /** Gives the real tree the conversations that began inside, and forgets those that were deleted outside. */
  #saveNew(own: Set<string>): void {
    walk(this.tree, (entry, parent) => {
      if (entry.isDirectory()) return true;
      const path = `${parent}/${entry.name}`;
      const name = path.slice(this.tree.length + 1);
      if (entry.isFile() && (own.has(name) || !this.kind.idOf(entry.name))) return false;
      const isNew = entry.isFile() && !(name in this.#stored.sizes);
      if (!isNew) rmSync(path, { force: true });
      else if (!entryAt(join(this.real, name)) && this.#isOwn(readHead(path, HEAD_BYTES))) {
        replaceWithLink(path, join(this.real, name));
        own.add(name);
      }
      return false;
    });
  }

  /** Makes both trees hold the same files. */
  #synchronise(): { hasChanged: boolean; hasNewLink: boolean; changedAt: Map<string, number> } {
    this.#load();
    for (const folder of [this.real, this.tree]) makePrivateFolder(folder);
    const own = this.#ownInRealTree();
    this.#saveNew(own);
    const sizes: Stored["sizes"] = Object.create(null);
    const changedAt = new Map<string, number>();
    let hasNewLink = false;
    for (const name of own) {
      const [realPath, path] = [`${this.real}/${name}`, `${this.tree}/${name}`];
      const [real, linked] = [entryAt(realPath), entryAt(path)];
      if (!real) continue;
      // A file that was replaced on one side is no longer shared. The later one counts.
      const later = linked?.isFile() && linked.mtimeMs > real.mtimeMs ? linked : real;
      if (later.ino !== real.ino) replaceWithLink(path, realPath);
      else if (linked?.ino !== real.ino) replaceWithLink(realPath, path);
      sizes[name] = later.size;
      changedAt.set(name, later.mtimeMs);
      hasNewLink ||= !linked;
    }
    const before = this.#stored.sizes;
    this.#stored.sizes = sizes;
    const differs = (name: string): boolean => before[name] !== sizes[name];
    return { hasChanged: Object.keys(before).some(differs) || Object.keys(sizes).some(differs), hasNewLink, changedAt };
  }

  #store(): void {
    writeAtomically(join(this.#folder, "links.json"), JSON.stringify(this.#stored));
  }

  /** The agent notices no file that it did not write, so after a change outside it gets an empty index to fill. */
  open(): void {
    const { hasChanged } = this.#synchronise();
    if (hasChanged || !this.#stored.index) this.#stored.index = randomHex(4);
    makePrivateFolder(this.index);
    const draft = `${this.indexLink}.${randomHex(4)}.tmp`;
    symlinkSync(this.index, draft);
    renameSync(draft, this.indexLink);
    // A launch that is still running may use an earlier one.
    for (const path of listFolder(dirname(this.index)).map((name) => join(dirname(this.index), name)))
      if (path !== this.index && Date.now() - (statOf(path)?.mtimeMs ?? 0) > UNUSED_INDEX_MS) removeTree(path);
    this.#store();
  }

  /** Gives the ids of the conversations that were written since `time`. */
  close(time: number): string[] {
    const { hasNewLink, changedAt } = this.#synchronise();
    // One that began outside meanwhile is not in the index.
    if (hasNewLink) this.#stored.index = "";
    this.#store();
    return [...changedAt].flatMap(([name, at]) => (at > time && this.kind.idOf(basename(name))) || []);
  }
}
