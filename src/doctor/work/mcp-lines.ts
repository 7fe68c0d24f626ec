// The lines of envgate's configuration that give a server its secrets, and keep them from the agent.
import { resolve } from "node:path";
import type { Template } from "../../agents/shared/mcp-servers";
import { shellWord, type TomlValue, tomlInline, tomlKey } from "../../base/quote";
import { statOf } from "../../system/files";
import type { PlannedLaunch } from "../context";
import { type CleanServer, textOf, variablesOf } from "./mcp-secrets";

/** A tool's name is short and plain. */
export const toolNameOf = (name: string): string =>
  name
    .replace(/[^\w-]/g, "-")
    .replace(/^(?![A-Za-z])|^(?=browser$)/, "mcp-")
    .slice(0, 32);

const line = (key: string, value: TomlValue): string => `${tomlKey(key)} = ${tomlInline(value)}`;

const header = ({ facts }: PlannedLaunch, ...keys: string[]): string =>
  `[${["profiles", facts.profile.name, ...keys].map(tomlKey).join(".")}]`;

/** The gate starts a server in an empty folder. */
function withAbsolutePath({ facts }: PlannedLaunch, word: Template): Template {
  const text = textOf(word);
  const path = resolve(facts.host.cwd, text);
  return variablesOf(word).length === 0 && /[./]/.test(text) && statOf(path) ? [path] : word;
}

const forShell = (template: Template): string =>
  template.map((part) => (typeof part === "string" ? shellWord(part) : `"$${part.variable}"`)).join("") || "''";

/** Undefined if it would take a shell, and there is none. */
export function gateLines(launch: PlannedLaunch, server: CleanServer): string[] | undefined {
  const words = server.command.map((word) => withAbsolutePath(launch, word));
  const env: Record<string, string> = {};
  const secrets: Record<string, { env: string }> = {};
  const composed: Template[] = [];
  for (const [name, template] of Object.entries(server.env)) {
    const [variable] = variablesOf(template);
    if (variable === undefined) env[name] = textOf(template);
    else if (template.length === 1) secrets[name] = { env: variable };
    else composed.push([`${name}=`, ...template]);
  }
  // A secret inside an argument or a longer value is put there by a shell.
  const expanded = [...composed, ...words].flatMap(variablesOf);
  if (expanded.length > 0 && launch.facts.host.platform === "win32") return undefined;
  for (const name of expanded) secrets[name] = { env: name };
  const script = ["exec", ...(composed.length > 0 ? ["env"] : []), ...[...composed, ...words].map(forShell)].join(" ");
  return [
    header(launch, "tools", toolNameOf(server.name)),
    line("command", expanded.length > 0 ? ["sh", "-c", script] : words.map(textOf)),
    line("allow", ["*"]),
    ...(Object.keys(env).length > 0 ? [line("env", env)] : []),
    ...(Object.keys(secrets).length > 0 ? [line("secrets", secrets)] : []),
  ];
}

/** For a server that is reached over HTTPS. Undefined unless its authorisation header is all that needs `names`. */
export function boundSecretLines(
  launch: PlannedLaunch,
  server: CleanServer,
  names: readonly string[],
): string[] | undefined {
  const address = textOf(server.url);
  const [, authorisation = []] = Object.entries(server.headers).find(([name]) => /^authorization$/i.test(name)) ?? [];
  const isBindable = address.startsWith("https://") && URL.canParse(address) && server.moved.length === 0;
  if (!isBindable || !names.every((name) => variablesOf(authorisation).includes(name))) return undefined;
  const hosts = [new URL(address).host];
  return names.flatMap((name) => [header(launch, "secrets", name), line("env", name), line("hosts", hosts)]);
}
