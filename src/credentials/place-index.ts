// Look-ups in the table of places and in the agents' own rows.
import { posix } from "node:path";
import { AGENTS } from "../agents";
import type { Place, PlaceKind } from "../base/place";
import { PLACES } from "./places";

export interface KnownPlace {
  readonly kind: PlaceKind;
  /** `~`, `$CONFIG`, `$DATA` or `**`. */
  readonly base: string;
  /** Below the base, with `/` between its parts. */
  readonly path: string;
}

/** Where each base usually lies in the home. */
const IN_HOME: Readonly<Record<string, string>> = { "~": "", $CONFIG: ".config/", $DATA: ".local/share/" };

export const placesIn = (rows: readonly Place[]): KnownPlace[] =>
  rows.flatMap(([kind, folder, names]) => {
    const [base = "", ...inner] = folder.split("/");
    return names.split(/\s+/).map((name) => ({ kind, base, path: [...inner, name].join("/") }));
  });

const ALL = placesIn([...PLACES, ...AGENTS.flatMap(({ places = [] }) => places)]);

export const placesOf = (...kinds: PlaceKind[]): KnownPlace[] => ALL.filter(({ kind }) => kinds.includes(kind));

/** Its path relative to a home in which nothing was moved. */
export const usualPath = ({ base, path }: KnownPlace): string => (IN_HOME[base] ?? "") + path;

/** Where two rows name one folder, the later kind here wins. */
const FOLDERS = (["scripts", "toolchain", "unrelated", "private"] as const).flatMap((kind) => placesOf(kind));

const FOLDER_KINDS = new Map(FOLDERS.map((place) => [usualPath(place), place.kind]));

const PARENTS = new Set([""]);
for (const path of FOLDER_KINDS.keys())
  for (let parent = posix.dirname(path); parent !== "."; parent = posix.dirname(parent)) PARENTS.add(parent);

/** Takes a path relative to the home. */
export const folderKind = (place: string): PlaceKind | undefined => FOLDER_KINDS.get(place);

/** Whether a known folder lies below this one. Its entries then belong to different programs. */
export const hasKnownEntries = (place: string): boolean => PARENTS.has(place);
