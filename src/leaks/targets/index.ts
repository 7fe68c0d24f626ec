// All the secrets that envgate knows of: those of the environment, the profile and the inventory's files.

import { getVariable, type Host, isOn } from "../../base/host";
import { cacheFolder, stateFolder } from "../../config/locations";
import { isOftenPublic } from "../../credentials/content/shapes";
import { worktreeAround } from "../../credentials/git-view";
import { Inventory } from "../../credentials/inventory";
import { revealingTexts } from "../../policy/detect/secret-parts";
import { shapeOfText } from "../../policy/detect/tokens";
import type { ProfileContext } from "../../policy/environment";
import { looksGenerated } from "../../protections/proxy/mask/texts";
import { realPathOf } from "../../system/files";
import { inHomeFiles, inProfileFiles, inProjectFiles, inVariableFiles, type StoredValue } from "./files";
import { namesOf, type Target, TargetList, type Texts, textsOf } from "./target";
import { type NamedValue, secretVariables, type Unsought, unfetchedSecrets, unsoughtIn } from "./variables";

export interface SearchSettings extends ProfileContext {
  /** Whether the user accepts the secret of this name. */
  isIgnored(name: string): boolean;
  readonly isCi: boolean;
}

export const runsInCi = (host: Host): boolean =>
  ["CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD"].some((name) => isOn(getVariable(host, name))) ||
  getVariable(host, "JENKINS_URL") !== undefined;

export const projectAround = (host: Host, folder: string): string =>
  realPathOf(worktreeAround(host, folder) ?? folder) ?? folder;

/** The working directory's project, and a CI job's workspace. */
export function currentProjects(host: Host): string[] {
  const workspaces = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"].flatMap((name) => getVariable(host, name) || []);
  return [...new Set([host.cwd, ...workspaces].map((folder) => projectAround(host, folder)))];
}

/** What was read, before the secrets that are kept in several places are joined. */
export interface Collected {
  readonly projects: readonly string[];
  readonly variables: readonly NamedValue[];
  readonly stored: readonly StoredValue[];
}

export function inventoryOf(host: Host): Inventory {
  const places = { cache: cacheFolder(host), state: stateFolder(host) };
  return new Inventory({ host, places, self: { dist: __dirname } });
}

export async function collect(
  settings: SearchSettings,
  projects: readonly string[],
  inventory = inventoryOf(settings.host),
): Promise<Collected> {
  const named = inVariableFiles(settings.host);
  const current = currentProjects(settings.host);
  const inProjects: StoredValue[][] = [];
  for (const project of projects) inProjects.push(await inProjectFiles(inventory, project, current.includes(project)));
  const inHome = inHomeFiles(inventory, projects[0] ?? settings.root);
  // The path in a file variable is no secret.
  const variables = secretVariables(settings).filter(({ name }) => !named.some(({ file }) => file.label === name));
  return { projects, variables, stored: [...named, ...inProfileFiles(settings), ...inProjects.flat(), ...inHome] };
}

export interface Known {
  readonly targets: readonly Target[];
  readonly unsought: readonly Unsought[];
  /** Values in credential files that only look like secrets. Their shapes do not count either. */
  readonly examples: ReadonlySet<string>;
}

/** Every clone has a committed file, so in CI it holds no secret of the job's. Elsewhere it may hold a real key. */
const isInEveryClone = ({ file, value, isFixture }: StoredValue, isCi: boolean): boolean =>
  file.isCommitted && (isCi || isFixture === true || !looksGenerated(value));

const FOR_BROWSERS = /^((NEXT|NUXT|EXPO)_)?PUBLIC_|^(VITE|REACT_APP|GATSBY)_/;

/** A bundler publishes such a key by design. That is right only for the kinds that their vendors mean to be public. */
const isPublished = ({ file, value }: StoredValue): boolean =>
  FOR_BROWSERS.test(file.key ?? "") && (isOftenPublic(shapeOfText(value)) || value.startsWith("pk."));

/** A job's variable is a secret however it looks, so it is searched for even where nothing marks it as one. */
const textsAnywhere = (value: string): Texts => ({ texts: revealingTexts(value), words: [] });

/** Transcripts are full of ordinary words, so there a variable's word needs the same context as a file's. */
export function knownFrom(settings: SearchSettings, { variables, stored }: Collected, inTranscripts = false): Known {
  const { host, isCi } = settings;
  const list = new TargetList();
  for (const { name, value } of variables) list.addVariable(name, (inTranscripts ? textsOf : textsAnywhere)(value));
  const examples = new Set<string>();
  for (const it of stored) {
    const sought = textsOf(it.value);
    if (!isInEveryClone(it, isCi) && !isPublished(it)) list.addFile(it.file, sought);
    else for (const text of sought.texts) examples.add(text);
  }
  const inVariableFile = stored.filter(({ file }) => !file.isNamedByKey && host.env.has(file.label));
  const unsought = [
    ...variables.flatMap((it) =>
      host.undecodable.has(it.name) ? { name: it.name, reason: "its value is not UTF-8" } : unsoughtIn(it),
    ),
    ...unfetchedSecrets(settings, variables),
    ...inVariableFile.flatMap(({ file, value }) => unsoughtIn({ name: file.label, value })),
  ];
  const byName = new Map(unsought.filter(({ name }) => !settings.isIgnored(name)).map((it) => [it.name, it]));
  return { targets: list.all, unsought: [...byName.values()], examples };
}

/** None if the user accepts the secret. */
export const reportedNames = ({ isIgnored }: SearchSettings, target: Target): string[] =>
  namesOf(target).filter((name) => !isIgnored(name));
