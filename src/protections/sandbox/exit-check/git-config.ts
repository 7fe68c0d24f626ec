// Takes the risky changes out of a git configuration file, and keeps every other change.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { isUnderAny } from "../../../base/paths";
import { gitSettingText } from "../../../base/quote";
import { redact, WITHHELD } from "../../../policy/detect/redact";
import type { GitEntry } from "../../../system/git";
import { resolveAhead } from "../links";
import type { Git } from "../project/git";
import { isRisky } from "../project/git-keys";
import type { FileState } from "./baseline";

interface ConfigChange {
  readonly path: string;
  readonly before: FileState | undefined;
  readonly after: FileState;
  readonly roots: readonly string[];
}

/** Every submodule sets `core.worktree`. Pointed out of the project or into `.git`, it makes a checkout write there. */
function isMisplacedWorktree({ key, value }: GitEntry, { path, roots }: ConfigChange): boolean {
  if (key !== "core.worktree") return false;
  // Not `resolve`, which would drop a link that `..` follows.
  const { real } = resolveAhead(isAbsolute(value) ? value : `${dirname(path)}/${value}`);
  return !isUnderAny(roots, real) || real.split("/").includes(".git");
}

/** A subsection that is a URL can hold a token. */
const mayHoldSecret = (key: string): boolean => key.includes("@") || redact(key) !== key;

const textOf = (entries: readonly GitEntry[]): string =>
  Buffer.from(entries.map(gitSettingText).join("")).toString("latin1");

function riskyKeys(earlier: readonly GitEntry[], now: readonly GitEntry[], change: ConfigChange): string[] {
  const comparable = ({ key, value }: GitEntry): string =>
    change.before?.isRedacted ? redact(`${key}=${value}`) : `${key}=${value}`;
  const known = new Set(earlier.map(({ key, value }) => `${key}=${value}`));
  const knownKeys = new Set(earlier.map(({ key }) => key));
  const added = now.filter((entry) => !known.has(comparable(entry)));
  const risky = added.filter((entry) => isRisky(entry, knownKeys.has(entry.key)) || isMisplacedWorktree(entry, change));
  return [...new Set(risky.map(({ key }) => key))];
}

/** Undefined if git cannot read the file. It works on a copy, since the agent may have left a lock on the original. */
export async function withoutRiskyChanges(
  git: Git,
  change: ConfigChange,
  scratchFile: string,
): Promise<{ keys: string[]; content: string } | undefined> {
  function parse(content: string): Promise<GitEntry[] | undefined> {
    writeFileSync(scratchFile, content, { encoding: "latin1", mode: 0o600 });
    return git.readFile(scratchFile);
  }
  /** git keeps the file's comments, but takes each key as an argument, which must hold no secret. */
  async function without(keys: readonly string[], entries: readonly GitEntry[]): Promise<string> {
    if (keys.some(mayHoldSecret)) return textOf(entries.filter(({ key }) => !keys.includes(key)));
    for (const key of keys) await git.unset(scratchFile, key);
    return readFileSync(scratchFile, "latin1").replace(/\n?$/, "\n");
  }
  if (change.after.isLink || change.after.content === undefined) return undefined;
  try {
    const earlier = (await parse(change.before?.content ?? "")) ?? [];
    const now = await parse(change.after.content);
    if (!now) return undefined;
    const keys = riskyKeys(earlier, now, change);
    if (keys.length === 0) return { keys, content: change.after.content };
    const remaining = await without(keys, now);
    // As text, since a value can hold a token, which must not be an argument.
    const restored = earlier.filter(({ key, value }) => keys.includes(key) && !value.includes(WITHHELD));
    const content = remaining + textOf(restored);
    const result = await parse(content);
    return result && riskyKeys(earlier, result, change).length === 0 ? { keys, content } : undefined;
  } finally {
    rmSync(scratchFile, { force: true });
  }
}
