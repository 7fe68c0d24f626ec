// A pending change as lines for a terminal, with no secret in them.
import { redactFile } from "../../../credentials/content";
import { entryAt, tryReadBytes } from "../../../system/files";
import { decodeText } from "../../../system/text";
import { changesBetween } from "../edits/lines";
import { contentFileOf } from "./apply";
import { isRewritten, LARGEST_SHOWN, type PendingChange, REWRITTEN } from "./change";
import { withoutRealSecrets } from "./secrets";
import type { PendingStore } from "./store";

const CONTEXT = 2;

function linesOf(path: string, bytes: Buffer | undefined): string[] | undefined {
  const text = bytes && redactFile(path, decodeText(withoutRealSecrets(path, bytes)), []);
  if (text === undefined) return undefined;
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

function hunks(before: readonly string[], after: readonly string[]): string[] {
  const marked = (mark: string, lines: readonly string[]): string[] => lines.map((line) => mark + line);
  const changes = changesBetween(before, after);
  let done = 0;
  return changes.flatMap(({ start, end, at, lines }, index) => {
    const from = Math.max(done, start - CONTEXT);
    const heading = index === 0 || from > done ? [`@@ line ${at + 1}`] : [];
    done = Math.min(end + CONTEXT, changes[index + 1]?.start ?? before.length);
    return [
      ...heading,
      ...marked(" ", before.slice(from, start)),
      ...marked("-", before.slice(start, end)),
      ...marked("+", lines),
      ...marked(" ", before.slice(end, done)),
    ];
  });
}

/** The caller makes the lines printable. */
export function differenceOf(store: PendingStore, change: PendingChange): string[] {
  const { path, kind, mode, hasBase, isUnseen } = change;
  if (kind === "folder") return [];
  if (kind === "link") return [`a link to ${change.target}`];
  const real = isUnseen ? undefined : entryAt(path);
  const none = Buffer.alloc(0);
  const ofReal = (): Buffer | undefined => (real?.isFile() ? tryReadBytes(path, LARGEST_SHOWN) : none);
  const original = hasBase ? store.readBase(change) : ofReal();
  const before = linesOf(path, original);
  const content = kind === "file" ? tryReadBytes(contentFileOf(store, change), LARGEST_SHOWN) : none;
  if (isRewritten(change, content)) return [`not shown: ${REWRITTEN}`];
  const after = kind === "file" ? linesOf(path, content) : [];
  const oldMode = real?.isFile() && !hasBase ? real.mode & 0o777 : mode;
  const modes = mode !== undefined && oldMode !== mode ? [`mode ${oldMode?.toString(8)} to ${mode.toString(8)}`] : [];
  if (!before || !after) return [...modes, `${change.size} bytes, not shown: it is binary, large or a credential`];
  const lines = hunks(before, after);
  // The agent chose this text, so it could have made a command look like a secret.
  const written = new Set(decodeText(withoutRealSecrets(path, content ?? none)).split("\n"));
  const earlier = new Set(decodeText(withoutRealSecrets(path, original ?? none)).split("\n"));
  const shown = new Set(after);
  const hidesText = [...written].some((line) => line !== "" && !earlier.has(line) && !shown.has(line));
  const caution = `a withheld value that the agent wrote can hide a command. Read ${contentFileOf(store, change)}`;
  const all = [...modes, ...lines, ...(hidesText ? [caution] : [])];
  return all.length > 0 ? all : ["no difference outside its secrets"];
}
