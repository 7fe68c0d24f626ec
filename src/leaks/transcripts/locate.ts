// Where the agents keep what they were shown: in the home, in envgate's own homes, and in projects.

import { join } from "node:path";
import { AGENTS } from "../../agents";
import type { Host } from "../../base/host";
import { isUnderAny } from "../../base/paths";
import { stateFolder } from "../../config/locations";
import { pathsOfPlaces } from "../../credentials/known-files";
import { placesIn } from "../../credentials/place-index";
import { expandWildcards } from "../../credentials/wildcards";
import { entryAt, inodeOf, realPathOf, statOf } from "../../system/files";
import { databaseOf } from "../search/database";
import { walk } from "../search/walk";

/** A file, or a folder of them. */
export interface Root {
  readonly agent: string;
  readonly path: string;
}

export interface Transcript {
  readonly agent: string;
  readonly path: string;
  /** The guard gives one conversation several names, by hard links. */
  readonly otherPaths: string[];
  /** Its folder is a link, so it may be a file of the user's own. */
  readonly isBehindLink: boolean;
  readonly size: number;
  readonly modifiedAt: number;
}

/** Some agents keep the tokens of MCP servers among their conversations. */
const SIGN_IN = /auth\.json$/;

const placesOfAgents = () =>
  AGENTS.map(({ id, places = [] }) => ({ id, places: placesIn(places).filter(({ kind }) => kind === "transcripts") }));

/** A confined agent or a cloned repository can have made a link there, which must not lead a scrub to another file. */
const hasNoLink = (path: string): boolean => realPathOf(path) === path;

export function rootsInHomes(host: Host): Root[] {
  const state = realPathOf(stateFolder(host)) ?? stateFolder(host);
  const persistent = expandWildcards(state, "profiles/v1/*/home").map((home) => ({ ...host, home, env: new Map() }));
  return placesOfAgents().flatMap(({ id, places }) => {
    const inOwnHomes = persistent.flatMap((it) => pathsOfPlaces(it, places));
    const ofGuard = expandWildcards(state, `guard/v1/${id}-*/folders`);
    const paths = [...pathsOfPlaces(host, places).filter(entryAt), ...[...inOwnHomes, ...ofGuard].filter(hasNoLink)];
    return paths.map((path) => ({ agent: id, path }));
  });
}

export const rootsInProjects = (projects: readonly string[]): Root[] =>
  placesOfAgents()
    .flatMap(({ id, places }) => places.filter(({ base }) => base === "**").map(({ path }) => ({ id, path })))
    .flatMap(({ id, path }) => projects.map((project) => ({ agent: id, path: join(project, path) })))
    .filter(({ path }) => hasNoLink(path));

/** Lists each file once, however many names it has. */
export class TranscriptList {
  readonly #byInode = new Map<string, Transcript>();
  readonly #roots: string[] = [];
  readonly #links: string[] = [];

  constructor(private readonly onGap: (path: string, reason: string) => void) {}

  get all(): Transcript[] {
    return [...this.#byInode.values()];
  }

  /** An agent can write among its transcripts, so no link there is followed. These lead to what is not searched. */
  get linksOut(): string[] {
    return this.#links.filter((link) => statOf(link) && !isUnderAny(this.#roots, realPathOf(link) ?? link));
  }

  add({ agent, path: root }: Root): void {
    const isBehindLink = entryAt(root)?.isSymbolicLink() === true;
    const real = realPathOf(root) ?? root;
    this.#roots.push(real);
    for (const entry of walk(real)) {
      const path = entry.path.toString();
      if (entry.kind === "unreadable") this.onGap(path, `it cannot be read (${entry.error})`);
      if (entry.kind === "link") this.#links.push(path);
      if (entry.kind !== "file" || databaseOf(path) || SIGN_IN.test(path)) continue;
      const stats = statOf(path);
      if (stats)
        this.#addFile(inodeOf(stats), { agent, path, isBehindLink, size: stats.size, modifiedAt: stats.mtimeMs });
      else this.onGap(path, "it is gone, or its name is not UTF-8");
    }
  }

  #addFile(inode: string, file: Omit<Transcript, "otherPaths">): void {
    const known = this.#byInode.get(inode);
    if (!known) this.#byInode.set(inode, { ...file, otherPaths: [] });
    else if (![known.path, ...known.otherPaths].includes(file.path)) known.otherPaths.push(file.path);
  }
}
