// Reading an agent's own settings and arguments. A file that the agent cannot parse counts as empty here.
import type { AgentContext, PlannedFile, Setup } from "../policy/agent";
import { ancestors, expandPath, getVariable, isOn, isWithin, pathsOf } from "../policy/host";

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
}

export const asTable = (value: unknown): Table => (isTable(value) ? value : {});

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const asText = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

/** Several agents allow comments and trailing commas in their JSON. */
export function tryJson(text: string | undefined): Table | undefined {
  if (!text?.trim()) return {};
  try {
    return asTable(JSON.parse(text));
  } catch {
    // Stripping comments is slow on a large file, so it is only the second try.
  }
  const strict = text
    .replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g, "$1")
    .replace(/("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g, "$1");
  try {
    return asTable(JSON.parse(strict));
  } catch {
    return undefined;
  }
}

export const parseJson = (text: string | undefined): Table => tryJson(text) ?? {};

/** Tables merge, undefined changes nothing, and anything else replaces. */
export function merged(base: unknown, patch: Table): Table {
  const result = { ...asTable(base) };
  for (const [key, value] of Object.entries(patch)) {
    if (value !== undefined) result[key] = isTable(value) ? merged(result[key], value) : value;
  }
  return result;
}

/** A JSON file with `patch` merged over what is there. */
export const jsonFile = (path: string, patch: Table | ((existing: Table) => Table)): PlannedFile => ({
  path,
  content(text) {
    const existing = parseJson(text);
    return `${JSON.stringify(merged(existing, typeof patch === "function" ? patch(existing) : patch), null, 2)}\n`;
  },
});

export const within = ({ host }: AgentContext, folder: string, ...parts: string[]): string =>
  pathsOf(host).join(folder, ...parts);

/** The user's answers about this folder and those above it. Trust lets a project's code run, so it is only ever copied. */
export function answersHere(context: AgentContext, byFolder: unknown): [string, unknown][] {
  return Object.entries(asTable(byFolder)).filter(([folder]) => isWithin(context.host, folder, context.host.cwd));
}

/** One value from the agent's own `.env` file, or else the one in the user's home. */
export function dotenvValue(context: AgentContext, path: string, name: string): string | undefined {
  const text = [path, within(context, context.host.home, ".env")].map((file) => context.read(file)).join("\n");
  return new RegExp(`^\\s*(?:export\\s+)?${name}\\s*=\\s*["']?([^"'\\s]+)`, "m").exec(text)?.[1];
}

export const variable = ({ host }: AgentContext, name: string): string | undefined =>
  getVariable(host, name) || undefined;

/** A file in the folder that `name` points at, or else in `fallback` under the user's home. */
export function userFile(context: AgentContext, name: string, fallback: string, ...parts: string[]): string {
  const { host } = context;
  return pathsOf(host).join(expandPath(host, variable(context, name) ?? `~/${fallback}`, host.cwd), ...parts);
}

export const beforeOperands = (args: readonly string[]): readonly string[] =>
  args.includes("--") ? args.slice(0, args.indexOf("--")) : args;

export const hasFlag = ({ args }: AgentContext, flag: string): boolean =>
  beforeOperands(args).some((arg) => arg === flag || arg.startsWith(`${flag}=`));

const attached = (flag: string): string => (flag.startsWith("--") ? `${flag}=` : flag);

/** Every value given to any of these flags, as `--flag value`, `--flag=value` or `-fvalue`. */
export function flagValues({ args }: AgentContext, ...flags: string[]): string[] {
  return beforeOperands(args).flatMap((arg, index) => {
    if (flags.includes(arg)) return args[index + 1] ?? [];
    const flag = flags.find((it) => arg.startsWith(attached(it)));
    return flag ? arg.slice(flag.length).replace(/^=/, "") : [];
  });
}

/** Every `.env` that Gemini or Qwen might load, from the working directory upwards and then in the home. */
export function dotenvSearch({ host }: AgentContext, folder: string, ownHome: string): string[] {
  const { join } = pathsOf(host);
  const places = [...ancestors(host, host.cwd), host.home, ownHome];
  return [...new Set(places.flatMap((place) => [join(place, folder, ".env"), join(place, ".env")]))];
}

/** The position just past the last of these flags and its value; 0 if there is none. */
export function afterLastFlag({ args }: AgentContext, ...flags: string[]): number {
  const at = beforeOperands(args).findLastIndex((arg) =>
    flags.some((flag) => arg === flag || arg.startsWith(attached(flag))),
  );
  return at < 0 ? 0 : at + (flags.includes(args[at] ?? "") ? 2 : 1);
}

/** The first of these flags or variables that is on. */
export const switchedOn = (context: AgentContext, ...names: string[]): string | undefined =>
  names.find((name) => (name.startsWith("-") ? hasFlag(context, name) : isOn(variable(context, name))));

/** The settings files of the working directory and of the folders above it, except the user's own in the home. */
export function projectJson(context: AgentContext, ...parts: string[]): Table[] {
  const folders = ancestors(context.host, context.host.cwd).filter((folder) => folder !== context.host.home);
  return folders.map((folder) => parseJson(context.read(within(context, folder, ...parts))));
}

export function combined(...parts: (Setup | undefined | false)[]): Setup {
  const setups = parts.filter((part) => typeof part === "object");
  return {
    ...Object.assign({}, ...setups),
    env: Object.assign({}, ...setups.map(({ env }) => env)),
    args: setups.flatMap(({ args }) => args ?? []),
    files: setups.flatMap(({ files }) => files ?? []),
  };
}
