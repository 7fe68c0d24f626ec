// What the user has allowed with `envgate allow`. It lies in envgate's state, where a confined agent cannot write.
import { dirname, join } from "node:path";
import { asTable, strictJson } from "../base/data";
import { toUserError, UserError } from "../base/errors";
import { type Host, isWithin } from "../base/host";
import { stateFolder } from "../config/locations";
import { repositoryRoot } from "../config/project";
import { makePrivateFolder, readBytes, realPathOf, writeAtomically } from "../system/files";
import { lock, unlock } from "../system/lock";

export const KINDS = ["variable", "path", "host", "port", "grant"] as const;

export interface Allowance {
  readonly kind: (typeof KINDS)[number];
  /** A path is absolute, and holds no link. */
  readonly value: string;
  readonly isWritable?: boolean;
  /** The real path of its project. Undefined if it holds everywhere. */
  readonly project?: string | undefined;
}

export const allowFolder = (host: Host): string => join(stateFolder(host), "allow", "v1");

const storeFile = (host: Host): string => join(allowFolder(host), "allowed.json");

/** The repository, or else the folder that the configuration belongs to. A repository that holds the home is no project. */
export function projectOf(host: Host, root: string): string {
  const real = (folder: string): string => realPathOf(folder) ?? folder;
  const folders = [repositoryRoot(host) ?? root, root, host.cwd].map(real);
  return folders.find((folder) => !isWithin(host, folder, real(host.home))) ?? real(host.cwd);
}

export const keyOf = ({ kind, value }: Allowance): string => `${kind} ${value}`;

function isAllowance(entry: unknown): entry is Allowance {
  const { kind, value, project = "" } = asTable(entry);
  return KINDS.some((it) => it === kind) && typeof value === "string" && typeof project === "string";
}

export function readAllowances(host: Host): Allowance[] {
  const file = storeFile(host);
  const bytes = readBytes(file);
  if (!bytes) return [];
  const entries = strictJson(bytes.toString());
  if (Array.isArray(entries) && entries.every(isAllowance)) return entries;
  throw new UserError(`${file} is damaged.`, "Remove it, and then repeat what you need of: envgate allow");
}

/** Those of this project, and those that hold everywhere. */
export function allowancesFor(host: Host, root: string): Allowance[] {
  const all = readAllowances(host);
  const here = all.length > 0 ? projectOf(host, root) : undefined;
  return all.filter(({ project = here }) => project === here);
}

/** Holds a lock from the read to the write, so that two calls at once lose nothing. */
export function changeAllowances(host: Host, change: (all: readonly Allowance[]) => readonly Allowance[]): void {
  const file = storeFile(host);
  try {
    makePrivateFolder(dirname(file));
    lock(`${file}.lock`, file);
  } catch (error) {
    throw toUserError(error, `cannot write ${file}`, "Check its folder's permissions and free space.");
  }
  try {
    writeAtomically(file, `${JSON.stringify(change(readAllowances(host)), null, 2)}\n`);
  } finally {
    unlock(`${file}.lock`);
  }
}
