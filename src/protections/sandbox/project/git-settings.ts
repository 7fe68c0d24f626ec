// The git settings that apply inside, on top of every other git configuration. They keep stand-ins out of commits.

import { posix } from "node:path";
import { isUnderAny } from "../../../base/paths";
import type { PlannedFile } from "../../../base/planned-file";
import { gitSettingText, shellWord } from "../../../base/quote";
import { WITHHELD } from "../../../policy/detect/redact";
import type { EnvEdit } from "../../../policy/env-builder";
import type { GitEntry } from "../../../system/git";
import type { LaunchFacts } from "../../facts";
import type { Draft } from "../../protection";
import { answersFiles } from "../covers/cover";
import type { Layout } from "../layout";
import { isCopy } from "../view/view";
import { worktreeOf } from "./git";

/** For a stand-in, git takes what its index has, and fails if that has nothing. Any other content goes in as it is. */
const CLEAN_FILTER = `if test -s "./$1" && ! grep -q ${WITHHELD} "./$1"; then exec cat; fi
git cat-file blob ":./$1" 2>/dev/null && exit
printf 'envgate: %s is hidden or redacted here, so git cannot add or stash it. Leave it out, as in: git stash -u -- . ":!%s"\\n' "$1" "$1" >&2
exit 1
`;

/** White space, and a byte of a name that is not UTF-8, are matched by `?`. */
const literalPattern = (text: string): string =>
  text.replace(/[\\*?[!#"]/g, "\\$&").replace(/[\s\udc80-\udcff]/gu, "?");

/** The hidden and redacted files that git could commit, each as a pattern that starts at its worktree. */
function standInPatterns({ view, project, roots, otherWorktrees }: Layout): string[] {
  const tops = [...roots, ...otherWorktrees];
  const paths = view.rules
    .filter((rule) => isCopy(rule) || (rule.action === "hide" && !rule.refuses))
    .map(({ path }) => path);
  const inWorktree = (path: string): string => path.slice(worktreeOf([...project.worktrees, ...tops], path)?.length);
  const inProject = paths.filter((path) => isUnderAny(tops, path) && !path.includes("/.git/"));
  return [...new Set(inProject.map(inWorktree).map(literalPattern))];
}

export function planGitSettings(
  { read, recognition }: LaunchFacts,
  layout: Layout,
  { env, launchFilesDir }: Draft,
  more: readonly GitEntry[],
): { files: PlannedFile[]; env: EnvEdit[] } {
  const patterns = standInPatterns(layout);
  // git cannot remove a file that has a cover, so `stash -u` must leave it, and `add -A` must not take a placeholder.
  const answers = answersFiles(layout, recognition?.agent).map((file) => `/${file}`);
  if (patterns.length + answers.length === 0 && more.length === 0) return { files: [], env: [] };
  // git reads one such file, so ours starts with the user's own.
  const extended = (own: string | undefined, suffix: string): string =>
    [(own && read(own)) ?? "", ...patterns.map((pattern) => pattern + suffix), ""].join("\n");
  const pathOf = (name: string): string => posix.join(launchFilesDir, `git-${name}`);
  const settings = [
    { key: "core.excludesFile", value: pathOf("ignore") },
    { key: "core.attributesFile", value: pathOf("attributes") },
    { key: "filter.envgate-hidden.clean", value: `/bin/sh ${shellWord(pathOf("clean")).replaceAll("%", "%%")} %f` },
    { key: "filter.envgate-hidden.smudge", value: "cat" },
    { key: "filter.envgate-hidden.required", value: "true" },
    ...more,
  ];
  const files = {
    ignore: extended(layout.project.gitFiles.ignore, "") + answers.join("\n"),
    attributes: extended(layout.project.gitFiles.attributes, " filter=envgate-hidden"),
    clean: CLEAN_FILTER,
    config: settings.map(gitSettingText).join(""),
  };
  // Not GIT_CONFIG_COUNT: Codex removes variables with KEY in their names, and git then refuses to start.
  const parameters = [env.value("GIT_CONFIG_PARAMETERS"), shellWord(`include.path=${pathOf("config")}`)];
  const reason = "it keeps hidden files out of commits";
  return {
    files: Object.entries(files).map(([name, text]) => ({ path: pathOf(name), content: () => text })),
    env: [{ name: "GIT_CONFIG_PARAMETERS", value: parameters.filter(Boolean).join(" "), rule: "sandbox", reason }],
  };
}
