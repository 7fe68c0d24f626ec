// The agent's sign-in stays in its real place, which is mounted aside. A link at the usual path leads there.
import { mkdirSync, rmSync, symlinkSync, watch, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { GuardRecipe } from "../../../../agents/guard";
import {
  listFolder,
  makePrivateFolder,
  realPathOf,
  statOf,
  tryReadBytes,
  tryReadText,
  writeAtomically,
} from "../../../../system/files";
import { sha256 } from "../../../../system/hash";
import { entryAt } from "../../links";
import type { Mount } from "../../mounts";
import { inRealFolder, matchesAny } from "./places";
import type { Written } from "./written";

/** Claude makes a lock beside the folder, so the one above must be writable. */
const PARENT = "/run/envgate-agent";
export const SIGN_IN_FOLDER = `${PARENT}/sign-in`;

export interface SignIn {
  /** Where the agent looks for it. */
  readonly path: string;
  /** Undefined if the user is not signed in. */
  readonly real: string | undefined;
  /** The real folder, if that must be mounted. */
  readonly folder: string | undefined;
}

export function findSignIn({ signIn }: GuardRecipe): SignIn | undefined {
  if (!signIn) return undefined;
  const path = inRealFolder(signIn.file);
  const target = realPathOf(path);
  // A link that a command planted must not open another file to the next launch.
  const real = target && basename(target) === basename(path) && statOf(target)?.isFile() ? target : undefined;
  return { path, real, folder: signIn.folder && real === path ? dirname(path) : undefined };
}

const mountedPath = ({ path }: SignIn): string => join(SIGN_IN_FOLDER, basename(path));

/** In the real folder, all but the sign-in is covered. A link cannot be, and is left to the check at exit. */
export function signInMounts(recipe: GuardRecipe, signIn: SignIn): Mount[] {
  const { real, folder } = signIn;
  if (!real) return [];
  const parent: Mount = { kind: "scratch", path: PARENT };
  if (!folder) return [parent, { kind: "write", path: mountedPath(signIn), target: real }];
  const { codeFolders = [], uncovered } = recipe.signIn?.folder ?? {};
  for (const path of codeFolders.map((name) => join(folder, name))) if (!entryAt(path)) makePrivateFolder(path);
  const covers = listFolder(folder).flatMap((name): Mount[] => {
    const entry = matchesAny(uncovered, name) ? undefined : entryAt(join(folder, name));
    if (!entry || entry.isSymbolicLink()) return [];
    return [{ kind: entry.isDirectory() ? "hide-folder" : "hide-file", path: join(SIGN_IN_FOLDER, name) }];
  });
  return [parent, { kind: "write", path: SIGN_IN_FOLDER, target: folder }, ...covers];
}

export function linkSignIn(signIn: SignIn, written: Written): void {
  const place = written.placeOf(signIn.path);
  if (!place) return;
  mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
  if (!signIn.real) return;
  rmSync(place, { force: true });
  symlinkSync(mountedPath(signIn), place);
}

/**
 * A first login has no link to follow, and some programs replace the link. Either leaves the only valid sign-in in the
 * overlay, so it is saved. `record` is a file for the digest of what was last saved.
 */
export function saveSignIn({ path, real = path }: SignIn, written: Written, record: string): void {
  const content = written.read(path);
  const saved = tryReadText(record);
  if (!content?.length || sha256(content) === saved) return;
  // The agent has refreshed outside since then, so the overlay's is the stale one.
  if (saved !== undefined && sha256(tryReadBytes(real) ?? "") !== saved) return;
  writeAtomically(real, content);
  writeFileSync(record, sha256(content));
}

/** Saves it as soon as it is written. Gives the function that stops. */
export function watchSignIn(signIn: SignIn, written: Written, record: string): () => void {
  const place = written.placeOf(signIn.path);
  if (!place) return () => {};
  // Whatever fails here is tried again at exit, and reported then.
  const quietly = <Result>(action: () => Result): Result | undefined => {
    try {
      return action();
    } catch {
      return undefined;
    }
  };
  const onChange = (_event: string, name: string | null): void => {
    if (name === basename(place)) quietly(() => saveSignIn(signIn, written, record));
  };
  const watcher = quietly(() => watch(dirname(place), { persistent: false }, onChange).on("error", () => {}));
  return () => watcher?.close();
}
