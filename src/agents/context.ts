// Reading an agent's own settings and arguments. A file that the agent cannot parse counts as empty here.
import type { AgentContext } from "../policy/agent";
import { ancestors, expandPath, getVariable, pathsOf } from "../policy/host";

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
}

export const asTable = (value: unknown): Table => (isTable(value) ? value : {});

export const asText = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

/** Several agents allow comments and trailing commas in their JSON. */
export function parseJson(text: string | undefined): Table {
  const strict = (text ?? "")
    .replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g, "$1")
    .replace(/("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g, "$1");
  try {
    return asTable(JSON.parse(strict));
  } catch {
    return {};
  }
}

export const variable = ({ host }: AgentContext, name: string): string | undefined =>
  getVariable(host, name) || undefined;

/** A file in the folder that `name` points at, or else in `fallback` under the user's home. */
export function userFile(context: AgentContext, name: string, fallback: string, ...parts: string[]): string {
  const { host } = context;
  return pathsOf(host).join(expandPath(host, variable(context, name) ?? `~/${fallback}`, host.cwd), ...parts);
}

const beforeOperands = (args: readonly string[]): readonly string[] =>
  args.includes("--") ? args.slice(0, args.indexOf("--")) : args;

export const hasFlag = ({ args }: AgentContext, flag: string): boolean =>
  beforeOperands(args).some((arg) => arg === flag || arg.startsWith(`${flag}=`));

/** Every value given to any of these flags, as `--flag value`, `--flag=value` or `-fvalue`. */
export function flagValues({ args }: AgentContext, ...flags: string[]): string[] {
  return beforeOperands(args).flatMap((arg, index) => {
    if (flags.includes(arg)) return args[index + 1] ?? [];
    const flag = flags.find((it) => arg.startsWith(it.startsWith("--") ? `${it}=` : it));
    return flag ? arg.slice(flag.length).replace(/^=/, "") : [];
  });
}

/** Every `.env` that Gemini or Qwen might load, from the working directory upwards and then in the home. */
export function dotenvSearch({ host }: AgentContext, folder: string, ownHome: string): string[] {
  const { join } = pathsOf(host);
  const places = [...ancestors(host, host.cwd), host.home, ownHome];
  return [...new Set(places.flatMap((place) => [join(place, folder, ".env"), join(place, ".env")]))];
}
