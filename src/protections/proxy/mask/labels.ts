// What a mask looks like: [envgate:NAME#tag]. The tag is a keyed hash of the value, so one mask stands for one value in
// every launch, and nobody without the user's key can test a guess against it.

import { createHmac, randomBytes } from "node:crypto";
import { linkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { orUndefined } from "../../../base/errors";
import { shapeOfText } from "../../../policy/detect/tokens";
import { tryReadText, writeAtomically } from "../../../system/files";

export const MASK_START = "[envgate:";

/** The groups are the name and the tag. A model sometimes leaves the tag out. */
export const MASK = /\[envgate:([\w.~/@:-]{1,200})(?:#([a-z\d]{1,8}))?\]/g;

const TAG_LENGTH = 8;
const KEY = /^[\da-f]{64}$/;

/** The `v1` is the version of every format in it. */
export const maskFolder = (state: string): string => join(state, "mask", "v1");

/** A mask goes into JSON inside JSON, shell commands and settings files, so it holds no quote, space or backslash. */
export const plainName = (name: string): string =>
  name
    .slice(-200)
    .replaceAll("\\", "/")
    .replace(/[^\w.~/@:-]/g, "_") || "secret";

export const maskOf = ({ name, tag }: { readonly name: string; readonly tag: string }): string =>
  `${MASK_START}${name}#${tag}]`;

export const namesOf = (secrets: Iterable<{ readonly name: string }>): string[] =>
  [...new Set([...secrets].map(({ name }) => name))].sort();

export const shapesOf = (secrets: Iterable<{ readonly text: string }>): string[] =>
  [...new Set([...secrets].flatMap(({ text }) => shapeOfText(text) ?? []))].sort();

export const tagOf = (key: string, value: string): string =>
  createHmac("sha256", key).update(value).digest().readBigUInt64BE().toString(36).padStart(13, "0").slice(-TAG_LENGTH);

export const newKey = (): string => randomBytes(32).toString("hex");

/** The user's key, which is made on first use. Undefined if it cannot be stored. */
export function storedKey(folder: string): string | undefined {
  const path = join(folder, "key");
  const read = (): string | undefined => KEY.exec(tryReadText(path)?.trim() ?? "")?.[0];
  if (read()) return read();
  const draft = `${path}.${process.pid}`;
  orUndefined(() => {
    if (tryReadText(path) !== undefined) return writeAtomically(path, newKey());
    writeAtomically(draft, newKey());
    // Unlike a rename, a link fails if another launch was first.
    linkSync(draft, path);
  });
  orUndefined(() => rmSync(draft));
  return read();
}
