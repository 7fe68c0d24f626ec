// Which of the secrets that were found only look like secrets, since a repository has them as examples.
import { basename, dirname, join } from "node:path";
import { isDotenvTemplate } from "../policy/detect/dotenv-names";
import { searchRepository } from "../protections/proxy/mask/find-files";
import { isFixture } from "../protections/proxy/mask/harmless";
import { looksGenerated } from "../protections/proxy/mask/texts";
import type { SearchSettings } from "./targets";
import { isGuessed, type Target } from "./targets/target";

export interface Repository {
  /** A real path. */
  readonly project: string;
  /** What an agent has committed since must not count, so CI names the commit that the job began with. */
  readonly commit: string;
}

export const atHead = (projects: readonly string[]): Repository[] =>
  projects.map((project) => ({ project, commit: "HEAD" }));

/** These set the passwords of databases that live for one test run. */
const TEST_SERVICES = /(compose[^/]*|\.gitlab-ci|\.github\/workflows\/[^/]+)\.ya?ml$/;

const MADE_UP = /(?<![a-z])(dev|test|example|dummy|local|insecure|change.?me)(?![a-z])/i;

/** A file's value that says of itself that it is no real secret, as `dev-secret-1` does. */
export const isMadeUp = ({ variables, texts, words }: Target): boolean =>
  variables.length === 0 && [...texts, ...words].every((text) => MADE_UP.test(text) && !looksGenerated(text));

/** A manual has examples, but people also paste real tokens into their notes. */
const isNote = (path: string): boolean => /\.md$/.test(path) && !isFixture(`${dirname(path)}/`);

/** `paths` are the committed files that hold it, from the project's root. */
function isCommittedExample(target: Target, paths: readonly string[], project: string, isCi: boolean): boolean {
  if (!target.texts.some(looksGenerated))
    return paths.some((path) => isMadeUp(target) || isFixture(path) || TEST_SERVICES.test(path));
  if (target.variables.length > 0) return false;
  if (isGuessed(target)) return paths.some((path) => isFixture(path) && !isNote(path));
  const isOwn = (path: string): boolean => target.files.some(({ real }) => real === join(project, path));
  return paths.some((path) => isDotenvTemplate(basename(path)) || (isOwn(path) && (isCi || isFixture(path))));
}

/** `inNotes` are the tokens that may or may not be examples. */
export async function examplesAmong(
  { host, isCi }: SearchSettings,
  found: readonly Target[],
  repositories: readonly Repository[],
): Promise<Record<"examples" | "inNotes", Set<Target>>> {
  const [examples, inNotes] = [new Set<Target>(), new Set<Target>()];
  const textOf = ({ texts, words }: Target): string => texts.at(-1) ?? words[0] ?? "";
  for (const { project, commit } of repositories) {
    const open = found.filter((target) => !examples.has(target));
    const { committed } = await searchRepository(host, project, open.map(textOf), commit);
    for (const target of open) {
      const paths = committed.get(textOf(target)) ?? [];
      if (isCommittedExample(target, paths, project, isCi)) examples.add(target);
      else if (isGuessed(target) && paths.length > 0 && paths.every(isNote)) inNotes.add(target);
    }
  }
  return { examples, inNotes };
}
