// Takes the risky changes out of a git configuration file, and keeps every other change.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { gitSettingText } from "../../../base/quote";
import { redact, WITHHELD } from "../../../policy/detect/redact";
import type { GitEntry } from "../../../system/git";
import { resolveAhead } from "../links";
import { isUnderAny } from "../mounts";
import type { Git } from "../project/git";
import { isRisky } from "../project/git-keys";
import type { FileState } from "./baseline";

interface ConfigChange {
  readonly path: string;
  readonly before: FileState | undefined;
  readonly after: FileState;
  readonly roots: readonly string[];
}

function riskyKeys(
  earlier: readonly GitEntry[],
  now: readonly GitEntry[],
  { path, before, roots }: ConfigChange,
): string[] {
  const comparable = ({ key, value }: GitEntry): string =>
    before?.isRedacted ? redact(`${key}=${value}`) : `${key}=${value}`;
  const known = new Set(earlier.map(({ key, value }) => `${key}=${value}`));
  const knownKeys = new Set(earlier.map(({ key }) => key));
  // Every submodule sets this key. Pointed elsewhere, it makes a checkout write there.
  const leavesProject = ({ key, value }: GitEntry): boolean =>
    key === "core.worktree" && !isUnderAny(roots, resolveAhead(resolve(dirname(path), value)).real);
  const added = now.filter((entry) => !known.has(comparable(entry)));
  const risky = added.filter((entry) => isRisky(entry, knownKeys.has(entry.key)) || leavesProject(entry));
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
  if (change.after.isLink || change.after.content === undefined) return undefined;
  try {
    const earlier = (await parse(change.before?.content ?? "")) ?? [];
    const now = await parse(change.after.content);
    if (!now) return undefined;
    const keys = riskyKeys(earlier, now, change);
    if (keys.length === 0) return { keys, content: change.after.content };
    for (const key of keys) await git.unset(scratchFile, key);
    // As text, since a value can hold a token, which must not be an argument.
    const restored = earlier.filter(({ key, value }) => keys.includes(key) && !value.includes(WITHHELD));
    const addition = Buffer.from(restored.map(gitSettingText).join("")).toString("latin1");
    const content = readFileSync(scratchFile, "latin1").replace(/\n?$/, "\n") + addition;
    const result = await parse(content);
    return result && riskyKeys(earlier, result, change).length === 0 ? { keys, content } : undefined;
  } finally {
    rmSync(scratchFile, { force: true });
  }
}
