import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, UserError } from "../base/errors";
import { expandPath, getVariable, type Host, isWithin, samePath } from "../base/host";
import { type Definitions, type Layer, type ProfileChoice, profileNames } from "../policy/profile";
import type { SettingTable } from "../policy/setting";
import { isMissing, readBytes } from "../system/files";
import { type Approval, approvalOf } from "./approvals";
import type { Binding } from "./bindings";
import type { ConfigFile } from "./file";
import { configFolder, userConfigFile } from "./locations";
import type { LaunchOptions } from "./options";
import { findProjectFile, PROJECT_FILE, repositoryRoot } from "./project";

export interface ProjectFile extends ConfigFile {
  readonly bytes: Buffer;
  readonly approval: Approval;
}

/** True if there is no project's file too. */
export const isProjectApproved = ({ project }: Configuration): boolean => !project || project.approval === "approved";

export interface Configuration {
  /** Where the user's file is, or would be; or the file that was named in its place. */
  readonly userPath: string;
  /** Weakest first. */
  readonly files: readonly ConfigFile[];
  readonly project: ProjectFile | undefined;
  /** A project file that was approved and is no longer there. */
  readonly vanished: string | undefined;
  readonly bindings: readonly Binding[];
  readonly definitions: Definitions;
  /** What the files choose for the working directory, strongest first. */
  readonly choices: readonly ProfileChoice[];
  readonly root: string;
  /** The settings that a profile can have. */
  readonly settings: SettingTable;
}

/** The parsers load only if there is a file to parse. */
const parsers = () => import("./file");

export async function readProjectFile(
  host: Host,
  path: string,
  settings: SettingTable,
): Promise<ProjectFile | undefined> {
  const bytes = readBytes(path);
  if (!bytes) return undefined;
  const { parseConfigFile } = await parsers();
  return { ...parseConfigFile(path, bytes, settings), bytes, approval: approvalOf(host, path, bytes) };
}

async function readUserFile(
  host: Host,
  path: string,
  isNamed: boolean,
  isWebcodex: boolean,
  settings: SettingTable,
): Promise<ConfigFile | undefined> {
  const bytes = readBytes(path, { allowPipe: isNamed });
  if (!bytes && isNamed) throw new UserError(`${path} does not exist.`, "Check the name that you gave.");
  if (!bytes) return undefined;
  const { parseConfigFile, parseWebcodexFile } = await parsers();
  return isWebcodex ? parseWebcodexFile(host, path, bytes) : parseConfigFile(path, bytes, settings);
}

export function mergeDefinitions(files: readonly ConfigFile[]): Definitions {
  const definitions = new Map<string, Layer[]>();
  for (const [name, layers] of files.flatMap((file) => [...file.layers])) {
    definitions.set(name, [...(definitions.get(name) ?? []), ...layers]);
  }
  return definitions;
}

/** A folder that cannot be listed may hold a binding that should apply. */
function listBindings(folder: string): string[] {
  try {
    const names = isMissing(folder) ? [] : readdirSync(folder).sort();
    return names.filter((name) => /^[^.].*\.toml$/.test(name));
  } catch (error) {
    throw new UserError(`cannot list ${folder} (${errorCode(error)}).`, "Mend it or remove it.");
  }
}

function deepestBinding(host: Host, bindings: readonly Binding[]): Binding | undefined {
  const holding = bindings.filter(({ path, disabled }) => !disabled && isWithin(host, path, host.cwd));
  const [deepest, next] = holding.sort((a, b) => b.path.length - a.path.length);
  if (deepest && next && samePath(host, next.path, deepest.path) && next.profile !== deepest.profile) {
    throw new UserError(
      `${deepest.file} and ${next.file} bind one folder to different profiles.`,
      "Remove one of them.",
    );
  }
  return deepest;
}

export type OnFileError = (error: UserError, file: string) => void;

/** A bad file throws, unless `onError` takes it: the doctor wants to hear of them all. */
export async function readConfiguration(
  host: Host,
  options: LaunchOptions,
  settings: SettingTable,
  onError?: OnFileError,
): Promise<Configuration> {
  async function attempt<T>(file: string, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!onError || !(error instanceof UserError)) throw error;
      return void onError(error, file);
    }
  }

  const isWebcodex = options.agentConfig !== undefined;
  const named = options.agentConfig ?? options.config ?? (getVariable(host, "ENVGATE_CONFIG") || undefined);
  const isNamed = named !== undefined;
  const userPath = isNamed ? expandPath(host, named, host.cwd) : userConfigFile(host);
  const user = await attempt(userPath, () => readUserFile(host, userPath, isNamed, isWebcodex, settings));

  const bindings: Binding[] = [];
  const folder = isNamed ? (user?.projectsFolder ?? "") : join(configFolder(host), "projects.d");
  for (const name of (await attempt(folder, async () => listBindings(folder))) ?? []) {
    const binding = await attempt(join(folder, name), async () =>
      (await parsers()).readBinding(host, folder, name, isWebcodex),
    );
    if (binding) bindings.push(binding);
  }

  const repository = repositoryRoot(host);
  const { file, vanished } = isNamed || options.project === false ? {} : findProjectFile(host, repository);
  const project = file === undefined ? undefined : await attempt(file, () => readProjectFile(host, file, settings));
  const files = [user, project].filter((it) => it !== undefined);
  const bound = await attempt(folder, async () => deepestBinding(host, bindings));
  const boundChoice = bound?.profile && { name: bound.profile, reason: `bound by ${bound.file}`, source: bound.file };
  return {
    userPath,
    files,
    project,
    vanished,
    bindings,
    settings,
    definitions: mergeDefinitions(files),
    choices: [boundChoice || undefined, project?.choice, user?.choice].filter((it) => it !== undefined),
    root: bound?.path ?? (file ? dirname(file) : (repository ?? host.cwd)),
  };
}

/** Whether a binding's profile exists, which it may in the bound project's own file. */
export async function bindingStatus(
  host: Host,
  { definitions, settings }: Configuration,
  { profile, path }: Binding,
): Promise<"configured" | "missing" | "not configured"> {
  if (profile === undefined) return "not configured";
  if (profileNames(definitions).includes(profile)) return "configured";
  const project = await readProjectFile(host, join(path, PROJECT_FILE), settings).catch(() => undefined);
  return project?.layers.has(profile) ? "configured" : "missing";
}
