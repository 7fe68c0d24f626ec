import { asTable, asText, isTable, merged, parseJson, type Table, valueAt } from "../../base/data";
import { type TomlValue, tomlInline } from "../../base/quote";
import type { AgentContext } from "../agent";
import { flagValues, hasFlag, operands } from "../shared/flags";
import { TOML_FORMAT } from "../shared/settings-formats";
import { filesIn, joinPath, variable } from "../shared/user-files";

export const codexFile = filesIn("CODEX_HOME", ".codex");

export const parseToml = (text = ""): Table | undefined => TOML_FORMAT.parse(text);

export const userConfig = (context: AgentContext): Table | undefined =>
  parseToml(context.read(codexFile(context, "config.toml")));

/** Codex takes the value of `-c` as TOML, or failing that as a string. */
function parseOverride(override: string): Table | undefined {
  const [key, value = ""] = override.split(/=(.*)/s);
  return parseToml(override) ?? parseToml(`${key}=${JSON.stringify(value)}`);
}

function systemFile(context: AgentContext, name: string): string {
  if (context.host.platform !== "win32") return `/etc/codex/${name}`;
  return joinPath(context, variable(context, "ProgramData") ?? "C:\\ProgramData", "OpenAI", "Codex", name);
}

const managedFiles = (context: AgentContext): string[] => [
  systemFile(context, "requirements.toml"),
  (context.host.platform === "win32" ? codexFile : systemFile)(context, "managed_config.toml"),
];

const layerIn = (context: AgentContext, file: string): Table => parseToml(context.read(file)) ?? {};

/** The organisation's layers, which beat `-c`. */
export const managedLayers = (context: AgentContext): Table[] =>
  managedFiles(context).map((it) => layerIn(context, it));

function profileOf(context: AgentContext): string | undefined {
  return flagValues(context, "-p", "--profile").at(-1) ?? asText(userConfig(context)?.profile);
}

/** The files that `-c` beats, strongest first. */
export function ordinaryFiles(context: AgentContext): string[] {
  const profile = profileOf(context);
  const own = hasFlag(context, "--ignore-user-config")
    ? []
    : [...(profile ? [`${profile}.config.toml`] : []), "config.toml"];
  return [...own.map((name) => codexFile(context, name)), systemFile(context, "config.toml")];
}

export const brokenFile = (context: AgentContext): string | undefined =>
  [...managedFiles(context), ...ordinaryFiles(context)].find((file) => !parseToml(context.read(file)));

/** Its layers of configuration, strongest first. A project's are left out: Codex takes no provider from them. */
export function codexLayers(context: AgentContext): Table[] {
  const profile = profileOf(context);
  const inFiles = ordinaryFiles(context)
    .map((file) => layerIn(context, file))
    .flatMap((layer) => (profile ? [valueAt(layer, "profiles", profile), layer] : [layer]));
  const inFlags = flagValues(context, "-c", "--config").reverse().map(parseOverride);
  return [...managedLayers(context), ...inFlags, ...inFiles].map(asTable);
}

export const codexSetting = (layers: Table[], key: string): unknown => layers.find((layer) => key in layer)?.[key];

const providerIdIn = (layers: Table[]): string => asText(codexSetting(layers, "model_provider")) ?? "openai";

export const codexProviderId = (context: AgentContext): string => providerIdIn(codexLayers(context));

/** The custom provider in use, or undefined for OpenAI itself. */
export function codexProvider(context: AgentContext): Table | undefined {
  const layers = codexLayers(context);
  const id = providerIdIn(layers);
  if (id === "openai") return undefined;
  return layers.reduceRight<Table>((all, layer) => merged(all, asTable(valueAt(layer, "model_providers", id))), {});
}

export const overrideFlags = (overrides: Record<string, TomlValue>): string[] =>
  Object.entries(overrides).flatMap(([name, value]) => ["-c", `${name}=${tomlInline(value)}`]);

/** A provider's keys that change how Codex talks to it, and hold no address or credential. */
export const PROVIDER_BEHAVIOUR = [
  "name",
  "wire_api",
  "request_max_retries",
  "stream_max_retries",
  "stream_idle_timeout_ms",
  "supports_standalone_web_search",
];

const FLAGS_WITH_VALUE = [
  ...["-a", "-C", "-c", "-i", "-m", "-p", "-s", "--add-dir", "--ask-for-approval", "--cd", "--config", "--disable"],
  ...["--enable", "--env", "--image", "--local-provider", "--model", "--profile", "--remote", "--sandbox"],
  "--remote-auth-token-env",
];

export const codexOperands = (context: AgentContext): string[] => operands(context, FLAGS_WITH_VALUE);

/** For the terminal interface this is the prompt, or empty. */
export const subcommandOf = (context: AgentContext): string => codexOperands(context)[0] ?? "";

/** The same file can hold an API key instead. */
export const hasSubscription = (context: AgentContext): boolean =>
  isTable(parseJson(context.read(codexFile(context, "auth.json"))).tokens);

/** A sign-in in the keyring leaves no file to look at. */
export function hasSavedSignIn(context: AgentContext): boolean {
  const store = codexSetting(codexLayers(context), "cli_auth_credentials_store");
  const saved = parseJson(context.read(codexFile(context, "auth.json")));
  return store === "keyring" || store === "auto" || isTable(saved.tokens) || Boolean(saved.OPENAI_API_KEY);
}

/** Only these read CODEX_API_KEY. */
export const isNonInteractive = (context: AgentContext): boolean =>
  ["exec", "e", "review"].includes(subcommandOf(context));
