// Which of the secrets that were found only look like secrets, since a repository has them as examples.
import { basename, join } from "node:path";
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

/** These set the passwords of databases that live for one test run. */
const TEST_SERVICES = /(compose[^/]*|\.gitlab-ci|\.github\/workflows\/[^/]+)\.ya?ml$/;

/** `paths` are the committed files that hold it, from the project's root. */
function isExample(target: Target, paths: readonly string[], project: string, isCi: boolean): boolean {
  const isGenerated = target.texts.some(looksGenerated);
  if (!isGenerated) return paths.some((path) => isFixture(path) || TEST_SERVICES.test(path));
  if (target.variables.length > 0) return false;
  if (isGuessed(target)) return paths.some(isFixture);
  const isOwn = (path: string): boolean => target.files.some(({ real }) => real === join(project, path));
  return paths.some((path) => isDotenvTemplate(basename(path)) || (isOwn(path) && (isCi || isFixture(path))));
}

export async function examplesAmong(
  { host, isCi }: SearchSettings,
  found: readonly Target[],
  repositories: readonly Repository[],
): Promise<Set<Target>> {
  const examples = new Set<Target>();
  const textOf = ({ texts, words }: Target): string => texts.at(-1) ?? words[0] ?? "";
  for (const { project, commit } of repositories) {
    const open = found.filter((target) => !examples.has(target));
    const { committed } = await searchRepository(host, project, open.map(textOf), commit);
    for (const target of open)
      if (isExample(target, committed.get(textOf(target)) ?? [], project, isCi)) examples.add(target);
  }
  return examples;
}
