// The git configuration of a separate home: the user's name and plain settings, and no way to their credentials.

import { expandPath, isOn, pathsOf } from "../../base/host";
import { type PlannedFile, withBlock } from "../../base/planned-file";
import { splitKey } from "../../base/quote";
import { findUrlSecrets } from "../../policy/detect/embedded";
import { textWithoutCredentials } from "../../policy/detect/without-credentials";
import type { EnvView } from "../../policy/env-builder";
import type { GitEntry, GitSetting } from "../../system/git";
import { configuredFolder } from "../../system/version-managers";
import type { LaunchFacts } from "../facts";
import { mayHoldPassword, requireUnreachableFilters, withRealHome } from "./git-drivers";
import { isCarried } from "./git-keys";
import { hasOwnKey, withGitEntries } from "./gitconfig-text";
import { carriedValue, isLost } from "./plain-values";
import type { HomeSettings } from "./settings";

interface Carried {
  readonly entries: readonly GitEntry[];
  readonly warnings: readonly string[];
}

function helperName(command: string): string {
  const program = command.split(" ")[0]?.split("/").at(-1) ?? "";
  return program.replace(/^!?(git-credential-)?/, "");
}

/** An empty helper names no program. It clears the helpers before it. */
const namesHelper = ({ key, value }: GitEntry): boolean => key.endsWith(".helper") && value !== "";

const isPlainProgram = (command: string): boolean => /^[\w/][\w./-]*$/.test(command);

function credentialEntries(entries: readonly GitEntry[], allowedHelpers: readonly string[]): Carried {
  const isAllowed = ({ value }: GitEntry): boolean =>
    allowedHelpers.includes(value) || allowedHelpers.includes(helperName(value));
  const credential = entries
    .filter(({ key }) => /^credential\.(.*\.)?(helper|usehttppath)$/.test(key) && findUrlSecrets(key).length === 0)
    .filter((entry) => !namesHelper(entry) || isAllowed(entry));
  const refused = credential.filter((entry) => namesHelper(entry) && !isPlainProgram(entry.value));
  const carried = credential.filter((entry) => !refused.includes(entry));
  return {
    entries: carried.some(namesHelper) ? carried : [],
    warnings: refused.map(
      ({ value }) => `the git helper ${helperName(value)} is not a plain program, so it stays out of this home.`,
    ),
  };
}

function plainEntry(facts: LaunchFacts, entry: GitEntry): Carried {
  const { section, subsection, name } = splitKey(entry.key);
  const plainSubsection = textWithoutCredentials(subsection ?? "");
  const value = mayHoldPassword(entry) ? undefined : carriedValue(facts, entry.key, entry.value);
  const key = subsection === undefined ? entry.key : `${section}.${plainSubsection ?? "*"}.${name}`;
  const isBroken = isLost(plainSubsection) || isLost(value);
  const warnings = isBroken ? [`git's ${key} does not come along: it may hold a secret or names a hidden file.`] : [];
  if (plainSubsection === undefined) return { entries: [], warnings };
  if (value !== undefined) return { entries: [{ key, value }], warnings };
  // git then stops, where it would have committed the file unfiltered.
  const required = { key: `filter.${plainSubsection}.required`, value: "true" };
  return { entries: section === "filter" ? [required] : [], warnings };
}

const PATTERN_FILES = { ignore: "core.excludesfile", attributes: "core.attributesfile" };

/** The text of the user's global ignore or attributes file. */
function readPatterns(facts: LaunchFacts, name: string, setting: GitSetting | undefined): string | undefined {
  const { host, confinement, read } = facts;
  const usual = pathsOf(host).join(configuredFolder(host, "XDG_CONFIG_HOME", "~/.config"), "git", name);
  const path = setting ? expandPath(host, setting.value, facts.repository ?? host.cwd) : usual;
  const text = read(path);
  // An agent that can choose the file could have any of the user's files copied to it.
  const isAgentsChoice = text && [path, setting?.file].some((file) => file && confinement?.canChange(file));
  return isAgentsChoice ? undefined : text;
}

/** Replaces envgate's part of a file in git's folder, or clears what an earlier launch put there. */
function gitFolderFile({ host, read }: LaunchFacts, home: string, name: string, text = ""): PlannedFile[] {
  const path = pathsOf(host).join(home, ".config/git", name);
  if (text === "" && read(path) === undefined) return [];
  return [{ path, content: (existing = "") => withBlock(existing, text.replace(/[^\n]$/, "$&\n")) }];
}

function patternFiles(facts: LaunchFacts, settings: readonly GitSetting[], home: string): PlannedFile[] {
  return Object.entries(PATTERN_FILES).flatMap(([name, key]) => {
    const setting = settings.findLast((it) => it.key === key);
    return gitFolderFile(facts, home, name, readPatterns(facts, name, setting));
  });
}

const LEFT_BEHIND = {
  "commit.gpgsign":
    "commits are not signed in a separate home, which has no signing key. To sign them: envgate allow sign",
  "tag.gpgsign": "tags are not signed in a separate home, which has no signing key. To sign them: envgate allow sign",
  "core.hookspath": "the git hooks of your global core.hooksPath do not run in a separate home.",
  "lfs.storage": "Git LFS stores new files in .git/lfs here, not in your global lfs.storage.",
};

/** A repository's own setting still holds, and so does one that was made in a persistent home. */
function leftBehindWarnings(
  { read, profile }: LaunchFacts,
  settings: readonly GitSetting[],
  gitconfig: string,
): string[] {
  const signsWithSsh = settings.findLast(({ key }) => key === "gpg.format")?.value === "ssh";
  const isSigningGranted = profile.sources.has("grants.sign") || (signsWithSsh && profile.sources.has("grants.ssh"));
  const isInUse = ({ key, value }: GitEntry): boolean =>
    key.endsWith(".gpgsign") ? isOn(value) && !isSigningGranted : value !== "";
  return Object.entries(LEFT_BEHIND).flatMap(([key, warning]) => {
    const setting = settings.findLast((it) => it.key === key);
    return setting?.scope === "global" && isInUse(setting) && !hasOwnKey(read(gitconfig) ?? "", key) ? warning : [];
  });
}

export function planGit(
  facts: LaunchFacts<HomeSettings>,
  env: EnvView,
  settings: readonly GitSetting[],
  home: string,
): { files: PlannedFile[]; warnings: string[] } {
  const path = pathsOf(facts.host).join(home, ".gitconfig");
  // A repository may name its author, but not what is safe or which program runs.
  const identity = settings.filter(({ key }) => key === "user.name" || key === "user.email");
  const users = settings.filter(({ scope }) => scope === "system" || scope === "global");
  const credentials = credentialEntries(users, facts.profile.git_helpers);
  const plain = users
    .filter(({ scope, key, value }) => scope === "global" && isCarried(key, value))
    .map((entry) => plainEntry(facts, withRealHome(facts, entry)));
  // What stands in for a lost setting goes last, so that it wins over a filter's own `required = false`.
  const plainEntries = plain.toSorted((a, b) => a.warnings.length - b.warnings.length).flatMap((it) => it.entries);
  const required = requireUnreachableFilters(facts, plainEntries);
  const patterns = patternFiles(facts, users, home);
  const entries = [
    // git's system file ignores HOME. This clears any helper that it names.
    { key: "credential.helper", value: "" },
    ...identity,
    ...users.filter(({ key }) => key === "safe.directory"),
    ...credentials.entries,
    ...plainEntries,
    ...required.entries,
  ];
  const lost = [
    ...plain.flatMap((it) => it.warnings),
    ...required.warnings,
    ...leftBehindWarnings(facts, settings, path),
  ];
  return {
    files: [{ path, content: (existing = "") => withGitEntries(existing, entries) }, ...patterns],
    // With that variable, git reads the user's own file.
    warnings: [...credentials.warnings, ...(env.value("GIT_CONFIG_GLOBAL") ? [] : lost)],
  };
}
