// The files that stand for the project's hidden ones, and the git settings that keep those out of a commit.
import { posix } from "node:path";
import { dotenv } from "../../../base/lazy-libraries";
import type { PlannedFile } from "../../../base/planned-file";
import { gitValue, shellWord } from "../../../base/quote";
import { WITHHELD } from "../../../policy/detect/redact";
import type { EnvEdit, EnvView } from "../../../policy/env-builder";
import type { Profile } from "../../../policy/profile";
import type { LaunchFacts } from "../../facts";
import type { Layout } from "../layout";
import { worktreeOf } from "./git";

export const passedNames = ({ pass, drop }: Profile): string[] => pass.filter((name) => !drop.includes(name));

/** A line that dotenv reads back as this value. */
export function dotenvLine(name: string, value: string): string {
  const quote = /^[\w@%+=:,./-]*$/.test(value) ? "" : (["'", '"', "`"].find((it) => !value.includes(it)) ?? "");
  return `${name}=${quote}${value}${quote}\n`;
}

/** The keys of a `.env` that `pass` names. Empty if it has none. */
export function passedKeysOf({ profile, read }: LaunchFacts, path: string): string {
  const names = passedNames(profile);
  const variables = names.length > 0 ? Object.entries(dotenv().parse(read(path) ?? "")) : [];
  const prefix = posix.basename(path).startsWith(".envrc") ? "export " : "";
  const lines = variables
    .filter(([name]) => names.includes(name))
    .map(([name, value]) => prefix + dotenvLine(name, value));
  return lines.length > 0 ? `# Any other key is ${WITHHELD}.\n${lines.join("")}` : "";
}

/** For a stand-in, git takes what its index has, and fails if that has nothing. Any other content goes in as it is. */
const CLEAN_FILTER = `if test -s %f && ! grep -q ${WITHHELD} %f; then cat; else git cat-file blob :./%f; fi`;

/** Without these, `git add -A` would commit a stand-in. They apply in addition to every other git configuration. */
export function gitSettingsFor(
  hiddenFiles: readonly string[],
  { project, roots }: Layout,
  { read }: LaunchFacts,
  { env, folder }: { env: EnvView; folder: string },
): { files: PlannedFile[]; env: EnvEdit[] } {
  if (hiddenFiles.length === 0) return { files: [], env: [] };
  const literal = (text: string): string => text.replace(/[\\*?[!#"]/g, "\\$&").replace(/\s/g, "?");
  const inWorktree = (path: string): string => path.slice(worktreeOf([...project.worktrees, ...roots], path)?.length);
  const patterns = [...new Set(hiddenFiles.map((path) => literal(inWorktree(path))))];
  // git reads one such file, so ours starts with the user's own.
  const extended = (own: string | undefined, suffix: string): string =>
    [(own && read(own)) ?? "", ...patterns.map((pattern) => pattern + suffix), ""].join("\n");
  const pathOf = (name: string): string => posix.join(folder, `git-${name}`);
  const files = {
    ignore: extended(project.gitFiles.ignore, ""),
    attributes: extended(project.gitFiles.attributes, " filter=envgate-hidden"),
    config: [
      "[core]",
      `excludesFile = ${gitValue(pathOf("ignore"))}`,
      `attributesFile = ${gitValue(pathOf("attributes"))}`,
      '[filter "envgate-hidden"]',
      `clean = ${gitValue(CLEAN_FILTER)}`,
      "smudge = cat",
      "required = true\n",
    ].join("\n"),
  };
  // Not GIT_CONFIG_COUNT: Codex removes variables with KEY in their names, and git then refuses to start.
  const parameters = [env.value("GIT_CONFIG_PARAMETERS"), shellWord(`include.path=${pathOf("config")}`)];
  const reason = "it keeps hidden files out of commits";
  return {
    files: Object.entries(files).map(([name, text]) => ({ path: pathOf(name), content: () => text })),
    env: [{ name: "GIT_CONFIG_PARAMETERS", value: parameters.filter(Boolean).join(" "), rule: "sandbox", reason }],
  };
}
