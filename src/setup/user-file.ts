// A file of the user's, as text that turns back into exactly the same bytes.
import { constants } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { ancestors, type Host } from "../base/host";
import { canAccess, isMissing, listFolder, MIB, readBytes, realPathOf, statOf, tryReadText } from "../system/files";
import { decodeVerbatim, encodeVerbatim } from "../system/text";

export interface UserFile {
  /** Undefined if there is no file. */
  readonly bytes: Buffer | undefined;
  /** With its own line endings. */
  readonly text: string;
  encode(text: string): Buffer;
  /** New text, as it has to be spelt within `text`. */
  spell(addition: string): string;
}

export function readUserFile(path: string): UserFile {
  const bytes = readBytes(path, { limit: 8 * MIB });
  const content = bytes ?? Buffer.alloc(0);
  const text = decodeVerbatim(content);
  const encode = (edited: string): Buffer => encodeVerbatim(content, edited);
  if (encode(text).equals(content)) return { bytes, text, encode, spell: (addition) => addition };
  // Latin-1 keeps every byte, whatever the encoding really is.
  const spell = (addition: string): string => Buffer.from(addition).toString("latin1");
  return { bytes, text: content.toString("latin1"), encode: (text) => Buffer.from(text, "latin1"), spell };
}

/** The mode is checked too, since root may write anything. */
export const isWritable = (path: string): boolean =>
  canAccess(path, constants.W_OK) && ((statOf(path)?.mode ?? 0) & 0o222) !== 0;

const CHEZMOI_ATTRIBUTES = /^((encrypted|exact|executable|private|readonly|empty|modify)_)*|(\.tmpl)?(\.age|\.asc)?$/g;

function isInChezmoi(host: Host, path: string): boolean {
  const source = join(host.env.get("XDG_DATA_HOME") || join(host.home, ".local/share"), "chezmoi");
  let folder = join(source, tryReadText(join(source, ".chezmoiroot"))?.trim() ?? "");
  for (const part of relative(host.home, path).split(sep)) {
    const entry = listFolder(folder).find((it) => it.replace(CHEZMOI_ATTRIBUTES, "") === part.replace(/^\./, "dot_"));
    if (entry === undefined) return false;
    folder = join(folder, entry);
  }
  return true;
}

const GENERATED =
  /do not (edit|modify)|don't edit|managed (by|with)|ansible managed|auto-?generated|will be overwritten/i;

/** Installers such as conda's say the same of their own block alone. */
function saysItIsGenerated(text: string): boolean {
  const header = text.split("\n", 5).filter((line) => /^\s*#/.test(line));
  return header.some((line) => GENERATED.test(line) && !/\b(block|section|below|lines?|>>>)\b/i.test(line));
}

/** Why envgate must not edit it, to follow the file's name. */
export function reasonToLeaveAlone(host: Host, path: string): string | undefined {
  const nearest = ancestors(host, path).find((it) => !isMissing(it)) ?? dirname(path);
  const real = realPathOf(nearest);
  if (real === undefined) return "is behind a link to nothing";
  if (/^\/(nix|gnu)\/store\//.test(real)) return "is managed by Nix or Guix";
  if (isInChezmoi(host, path)) return "is managed by chezmoi";
  if (nearest !== path) return statOf(real)?.isDirectory() && isWritable(real) ? undefined : "cannot be created";
  const text = tryReadText(path, 8 * MIB);
  if (text === undefined) return "cannot be read";
  if (text.includes("\0")) return "has NUL bytes, as UTF-16 without a byte order mark does";
  if (!isWritable(real)) return "is read-only";
  if (text.includes("# SIG # Begin signature block")) return "is signed";
  return saysItIsGenerated(text) ? "says that another tool writes it" : undefined;
}
