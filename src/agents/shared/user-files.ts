// Reading an agent's own variables and files. A file that the agent cannot parse counts as empty here.

import { asTable, parseJson, type Table } from "../../base/data";
import { ancestors, expandPath, getVariable, isOn, isWithin, pathsOf } from "../../base/host";
import { dotenv } from "../../base/lazy-libraries";
import type { AgentContext, Reloads } from "../agent";
import { hasFlag } from "./flags";

export const joinPath = ({ host }: AgentContext, folder: string, ...parts: string[]): string =>
  pathsOf(host).join(folder, ...parts);

/** The user's answers about this folder and those above it. Trust lets a project's code run, so it is only ever copied. */
export function trustAnswersFor(context: AgentContext, byFolder: unknown): [string, unknown][] {
  return Object.entries(asTable(byFolder)).filter(([folder]) => isWithin(context.host, folder, context.host.cwd));
}

/** One value from the agent's own `.env` file, or else the one in the user's home. */
export function dotenvValue(context: AgentContext, path: string, name: string): string | undefined {
  const texts = [path, joinPath(context, context.host.home, ".env")].flatMap((file) => context.read(file) ?? []);
  return texts.map((text) => dotenv().parse(text)[name]).find(Boolean);
}

export const variable = ({ host }: AgentContext, name: string): string | undefined =>
  getVariable(host, name) || undefined;

/** A file in the folder that `name` points at, or else in `fallback` under the user's home. */
export function userFile(context: AgentContext, name: string, fallback: string, ...parts: string[]): string {
  const { host } = context;
  return pathsOf(host).join(expandPath(host, variable(context, name) ?? `~/${fallback}`, host.cwd), ...parts);
}

/** Gives the paths in one of the user's folders. It takes the same arguments as `userFile`. */
export const filesIn =
  (name: string, fallback: string, ...folder: string[]) =>
  (context: AgentContext, ...parts: string[]): string =>
    userFile(context, name, fallback, ...folder, ...parts);

export const isRepositoryRoot = (context: AgentContext, folder: string): boolean =>
  [".git/HEAD", ".git"].some((name) => context.read(joinPath(context, folder, name)) !== undefined);

/** Several agents read skills from here. */
export const sharedSkillsFolder = (context: AgentContext): string => joinPath(context, context.host.home, ".agents");

/** For an agent that loads the working directory's `.env`, and leaves alone a variable that is set, even to nothing. */
export const reloadsProjectDotenv = (context: AgentContext): Reloads => ({
  dotenvDefaults: { files: [joinPath(context, context.host.cwd, ".env")], filler: "" },
});

/** Every `.env` that Gemini or Qwen might load, from the working directory upwards and then in the home. */
export function dotenvCandidates({ host }: AgentContext, folder: string, ownHome: string): string[] {
  const { join } = pathsOf(host);
  const places = [...ancestors(host, host.cwd), host.home, ownHome];
  return [...new Set(places.flatMap((place) => [join(place, folder, ".env"), join(place, ".env")]))];
}

/** The first of these flags or variables that is on. */
export const firstSwitchOn = (context: AgentContext, ...names: string[]): string | undefined =>
  names.find((name) => (name.startsWith("-") ? hasFlag(context, name) : isOn(variable(context, name))));

/** The settings files of the working directory and of the folders above it, except the user's own in the home. */
export function projectJson(context: AgentContext, ...parts: string[]): Table[] {
  const folders = ancestors(context.host, context.host.cwd).filter((folder) => folder !== context.host.home);
  return folders.map((folder) => parseJson(context.read(joinPath(context, folder, ...parts))));
}

/** Whether a device profile of macOS configures the program with this identifier, for the machine or for a user. */
export function hasManagedPreferences({ host, list }: AgentContext, domain: string): boolean {
  const folder = "/Library/Managed Preferences";
  const entries = host.platform === "darwin" ? (list?.(folder) ?? []) : [];
  return [...entries, ...entries.flatMap((user) => list?.(`${folder}/${user}`) ?? [])].includes(`${domain}.plist`);
}

export const dotenvIn = (context: AgentContext, path: string): Record<string, string> => {
  const text = context.read(path);
  return text ? dotenv().parse(text) : {};
};

/** Those that choose a proxy or an authority. */
export const connectionVariables = (variables: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(variables).filter(([name]) => /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR))$/i.test(name)),
  );

/** The nearest `.env` that Gemini or Qwen finds from the working directory upwards, short of the home. */
export function projectDotenv(context: AgentContext, ...names: string[]): string | undefined {
  const { host } = context;
  const folders = ancestors(host, host.cwd).filter((folder) => !isWithin(host, folder, host.home));
  const paths = folders.flatMap((folder) => names.map((name) => joinPath(context, folder, name)));
  return paths.find((path) => context.read(path) !== undefined);
}

/** For an agent whose files set only the variables that it was not given. */
export const connectionDefaults = (context: AgentContext, defaults: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(connectionVariables(defaults)).filter(([name]) => /proxy/i.test(name) && !variable(context, name)),
  );
