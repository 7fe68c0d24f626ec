// Compares versions of a git configuration file key by key, and carries chosen keys from one to another.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { isUnderAny } from "../../../base/paths";
import { gitSettingText } from "../../../base/quote";
import { redact, WITHHELD } from "../../../policy/detect/redact";
import type { GitEntry } from "../../../system/git";
import { randomHex } from "../../../system/random";
import { resolveAhead } from "../links";
import type { Git } from "./git";
import { isRisky } from "./git-keys";

export interface Config {
  /** The file's bytes as Latin-1. */
  readonly text: string;
  readonly entries: readonly GitEntry[];
}

/** A subsection that is a URL can hold a token. */
const mayHoldSecret = (key: string): boolean => key.includes("@") || redact(key) !== key;

const textOf = (entries: readonly GitEntry[]): string =>
  Buffer.from(entries.map(gitSettingText).join("")).toString("latin1");

function valuesByKey({ entries }: Config): Map<string, string> {
  const values = new Map<string, string>();
  for (const { key, value } of entries) values.set(key, `${values.get(key) ?? ""}\0${value}`);
  return values;
}

export function changedKeys(before: Config, after: Config): string[] {
  const [earlier, now] = [valuesByKey(before), valuesByKey(after)];
  return [...new Set([...earlier.keys(), ...now.keys()])].filter((key) => earlier.get(key) !== now.get(key));
}

const missingFrom = (config: Config, { entries }: Config): GitEntry[] => {
  const known = new Set(config.entries.map(({ key, value }) => `${key}=${value}`));
  return entries.filter(({ key, value }) => !known.has(`${key}=${value}`));
};

const remoteOf = (key: string): string | undefined => /^remote\.(.+)\.url$/s.exec(key)?.[1];

const keysOf = (before: Config, earlier?: EarlierEdits): string[] => [
  ...(earlier?.keys ?? []),
  ...before.entries.map(({ key }) => key),
];

/** The remotes that the agent has added. A repository's first ones do not count, nor does one that was only renamed. */
export function addedRemotes(before: Config, after: Config, earlier?: EarlierEdits): string[] {
  const added = new Set(earlier?.addedRemotes);
  const isUsers = ({ key }: GitEntry): boolean => remoteOf(key) !== undefined && !added.has(remoteOf(key) ?? "");
  const usersUrls = before.entries.filter(isUsers).map(({ value }) => value);
  const known = keysOf(before, earlier);
  for (const { key, value } of known.some(remoteOf) ? after.entries : []) {
    const name = remoteOf(key);
    if (name !== undefined && !known.includes(key) && !usersUrls.includes(value)) added.add(name);
  }
  return [...added];
}

/** What the agent's earlier edits in this launch have hidden from a comparison of two versions. */
export interface EarlierEdits {
  /** The keys that the file has had, so that a remote that is removed and added again counts as changed. */
  readonly keys: readonly string[];
  readonly addedRemotes: readonly string[];
}

/** Each works on a copy in `scratch`, a folder out of the agent's reach. */
export class GitConfigs {
  constructor(
    readonly git: Git,
    readonly roots: readonly string[],
    readonly scratch: string,
  ) {}

  async #withCopy<Result>(text: string, use: (file: string) => Promise<Result>): Promise<Result> {
    const file = join(this.scratch, `config-${randomHex(4)}`);
    try {
      writeFileSync(file, text, { encoding: "latin1", mode: 0o600 });
      return await use(file);
    } finally {
      rmSync(file, { force: true });
    }
  }

  /** Undefined if git cannot read it. */
  async parse(text: string): Promise<Config | undefined> {
    const entries = text === "" ? [] : await this.#withCopy(text, (file) => this.git.readFile(file));
    return entries && { text, entries };
  }

  /** Every submodule sets `core.worktree`. Pointed out of the project or into `.git`, it makes a checkout write there. */
  #isMisplacedWorktree({ key, value }: GitEntry, path: string): boolean {
    if (key !== "core.worktree") return false;
    // Not `resolve`, which would drop a link that `..` follows.
    const { real } = resolveAhead(isAbsolute(value) ? value : `${dirname(path)}/${value}`);
    return !isUnderAny(this.roots, real) || real.split("/").includes(".git");
  }

  /** The changed keys that are not known to be harmless, or that would lose a token. */
  riskyKeys(path: string, before: Config, after: Config, earlier?: EarlierEdits): string[] {
    const known = new Set(keysOf(before, earlier));
    const added = addedRemotes(before, after, earlier);
    const remotes = [...known, ...after.entries.map(({ key }) => key)].flatMap((key) => remoteOf(key) ?? []);
    const isUsersRemote = (name: string): boolean =>
      remotes.length === 0 || name === "." || (remotes.includes(name) && !added.includes(name));
    const isWithheld = ({ key, value }: GitEntry): boolean => `${key}${value}`.includes(WITHHELD);
    const changed = missingFrom(before, after).filter(
      (it) =>
        isRisky(it, { hadKey: known.has(it.key), isUsersRemote }) ||
        this.#isMisplacedWorktree(it, path) ||
        isWithheld(it),
    );
    const removed = missingFrom(after, before).filter(
      (it) => isRisky(it, { hadKey: false, isUsersRemote: () => true }) || isWithheld(it),
    );
    return [...new Set([...changed, ...removed].map(({ key }) => key))];
  }

  /** `target`, with the values that `source` has for these keys. It throws unless git reads the result as just that. */
  async withKeys(target: Config, keys: readonly string[], source: Config): Promise<Config> {
    if (keys.length === 0) return target;
    const taken = source.entries.filter(({ key }) => keys.includes(key));
    const entries = [...target.entries.filter(({ key }) => !keys.includes(key)), ...taken];
    const present = keys.filter((key) => target.entries.some((it) => it.key === key));
    const unset = async (file: string): Promise<string> => {
      for (const key of present) await this.git.unset(file, key);
      return readFileSync(file, "latin1").replace(/(?<=[^\n])$/, "\n");
    };
    // git keeps the file's comments, but takes each key as an argument, which must hold no secret. Nor must a value.
    const text = present.some(mayHoldSecret)
      ? textOf(entries)
      : (await this.#withCopy(target.text, unset)) + textOf(taken);
    const result = await this.parse(text);
    if (result && changedKeys(result, { text, entries }).length === 0) return result;
    throw Object.assign(new Error(), { code: "git cannot edit it" });
  }
}
