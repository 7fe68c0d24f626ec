// The agent's sign-in stays in its real place, which is mounted aside. A link at the usual path leads there.

import { mkdirSync, watch, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { GuardRecipe, KeyPath } from "../../../../agents/guard";
import { asText, type Table, tryJson, valueAt } from "../../../../base/data";
import { isUnder } from "../../../../base/paths";
import {
  entryAt,
  listFolder,
  realPathOf,
  statOf,
  tryReadBytes,
  tryReadText,
  writeAtomically,
} from "../../../../system/files";
import { sha256 } from "../../../../system/hash";
import { decodeText } from "../../../../system/text";
import type { Rule } from "../../view/view";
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
  readonly tokens: readonly KeyPath[] | undefined;
}

export function findSignIn({ signIn }: GuardRecipe): SignIn | undefined {
  if (!signIn) return undefined;
  const path = inRealFolder(signIn.file);
  const target = realPathOf(path);
  // A link that a command planted must not open another file to the next launch.
  const real = target && basename(target) === basename(path) && statOf(target)?.isFile() ? target : undefined;
  return { path, real, folder: signIn.folder && real === path ? dirname(path) : undefined, tokens: signIn.tokens };
}

const mountedPath = ({ path }: SignIn): string => join(SIGN_IN_FOLDER, basename(path));

/** In the real folder, all but the sign-in is covered. A link cannot be, and is left to the check at exit. */
export function coveredNames(recipe: GuardRecipe, { folder }: SignIn, madeAtStart: readonly string[]): string[] {
  if (!folder) return [];
  const { codeFolders = [], uncovered } = recipe.signIn?.folder ?? {};
  const made = madeAtStart.filter((it) => isUnder(folder, it)).map((it) => relative(folder, it).split("/")[0] ?? "");
  const names = new Set([...listFolder(folder), ...codeFolders, ...made]);
  return [...names].filter((name) => !matchesAny(uncovered, name) && !entryAt(join(folder, name))?.isSymbolicLink());
}

export function signInRules(signIn: SignIn, covered: readonly string[]): Rule[] {
  const { path, real, folder } = signIn;
  if (!real) return [];
  const reason = "the agent's own sign-in";
  return [
    { path: PARENT, action: "scratch", reason },
    { path: folder ? SIGN_IN_FOLDER : mountedPath(signIn), action: "write", reason, source: folder ?? real },
    ...covered.map((name): Rule => ({ path: join(SIGN_IN_FOLDER, name), action: "hide", reason: `beside ${reason}` })),
    { path, action: "link", reason, source: mountedPath(signIn) },
  ];
}

/** A first login is written to the overlay. The record tells later whether the user signed in outside meanwhile. */
export function noteMissingSignIn(signIn: SignIn, written: Written, record: string): void {
  const place = written.placeOf(signIn.path);
  if (!place || signIn.real) return;
  mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
  writeFileSync(record, sha256(tryReadBytes(signIn.path) ?? ""));
}

function holdsToken({ tokens }: SignIn, content: Table | undefined): boolean {
  if (!tokens) return Object.keys(content ?? {}).length > 0;
  return tokens.some((keys) => asText(valueAt(content, ...keys)));
}

/**
 * A first login has no link to follow, and some programs replace the link. Either leaves the only valid sign-in in the
 * overlay, so it is saved. `record` is a file for the digest of the real one as this launch last knew it. Gives the
 * reason if something was written and is not saved.
 */
export function saveSignIn(signIn: SignIn, written: Written, record: string): string | undefined {
  const { path, real = path } = signIn;
  const content = written.read(path);
  const current = tryReadBytes(real) ?? Buffer.alloc(0);
  const known = tryReadText(record);
  if (!content?.length || content.equals(current) || sha256(content) === known) return undefined;
  // Without a record the link was in place until this write, so the agent saw every earlier change.
  const hasChangedOutside =
    known === undefined ? (statOf(real)?.mtimeMs ?? 0) > written.timeOf(path) : sha256(current) !== known;
  if (hasChangedOutside) return "your sign-in changed outside meanwhile, and that one stays";
  const text = decodeText(content).trim();
  const table = text.startsWith("{") ? tryJson(text) : undefined;
  if (!table) return "it is not a valid sign-in";
  if (!holdsToken(signIn, table) && holdsToken(signIn, tryJson(decodeText(current)))) return "it would sign you out";
  writeAtomically(real, content);
  writeFileSync(record, sha256(content));
  return undefined;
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
