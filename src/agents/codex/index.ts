import { stringify } from "smol-toml";
import { asTable, asText, merged, valueAt } from "../../base/data";
import type { PlannedFile } from "../../base/planned-file";
import type { TomlValue } from "../../base/quote";
import { Secret } from "../../base/secret";
import type { Agent, AgentContext, AgentSetup, BrokeredKey, GatedServer, Integrations, Upstream } from "../agent";
import { afterLastFlag, hasFlag } from "../shared/flags";
import { joinPath, trustAnswersFor, variable } from "../shared/user-files";
import {
  codexFile,
  codexLayers,
  codexProvider,
  codexProviderId,
  codexSetting,
  overrideFlags,
  parseToml,
} from "./config";
import { codexDialect, hookOverrides } from "./hook";

function upstreams(context: AgentContext): Upstream[] | string {
  if (!parseToml(context.read(codexFile(context, "config.toml"))))
    return "its config.toml is not valid, so its base URL is unknown";
  const layers = codexLayers(context);
  const provider = codexProvider(layers);
  const baseUrl = provider
    ? asText(provider.base_url)
    : (asText(codexSetting(layers, "openai_base_url")) ??
      variable(context, "OPENAI_BASE_URL") ??
      "https://api.openai.com/v1");
  if (!baseUrl) return `its provider ${codexProviderId(layers)} has no base_url`;
  const named = Object.entries(asTable(provider?.env_http_headers)).map(
    ([header, name]) => [header, String(name)] as const,
  );
  const pairs = [
    ...Object.entries(asTable(provider?.http_headers)),
    ...named.map(([header, name]) => [header, variable(context, name)]),
  ];
  const lines = new Secret(
    pairs
      .filter(([, value]) => value)
      .map((pair) => pair.join(": "))
      .join("\n"),
  );
  const headers = { lines, variables: named.map(([, name]) => name) };
  const names = asText(provider?.env_key) ? [String(provider?.env_key)] : ["CODEX_API_KEY", "OPENAI_API_KEY"];
  const query = String(new URLSearchParams(asTable(provider?.query_params) as Record<string, string>));
  const url = query ? `${baseUrl}${baseUrl.includes("?") ? "&" : "?"}${query}` : baseUrl;
  return names.map((name) => ({ variable: name, api: "openai", baseUrl: url, basePath: "/v1", headers }));
}

/** Choices that hold no sign-in and start no program, without which a fresh home would ask or misbehave. */
const CARRIED = ["model", "model_reasoning_effort", "check_for_update_on_startup", "analytics"];

function homeConfig(context: AgentContext, home: string): PlannedFile {
  const layers = codexLayers(context);
  const switchedOff = Object.entries(asTable(layers.at(-1)?.features)).filter(([, value]) => value === false);
  const answers = trustAnswersFor(context, layers.at(-1)?.projects).map(([folder, it]) => [
    folder,
    { trust_level: valueAt(it, "trust_level") },
  ]);
  const carried = merged(
    {},
    {
      ...Object.fromEntries(CARRIED.map((key) => [key, codexSetting(layers, key)])),
      features: Object.fromEntries(switchedOff),
      projects: Object.fromEntries(answers),
    },
  );
  return {
    path: joinPath(context, home, ".codex", "config.toml"),
    content(text) {
      const existing = parseToml(text);
      const updated = stringify(merged(carried, existing ?? {}));
      // What was written in a persistent home stays, comments too, unless something must be added.
      return text && (!existing || stringify(merged(existing, parseToml(updated) ?? {})) === stringify(existing))
        ? text
        : updated;
    },
  };
}

function providerOverrides({ url, variable: name }: BrokeredKey): Record<string, TomlValue> {
  const provider = { name: "envgate", base_url: url, env_key: name, wire_api: "responses" };
  return { model_provider: "envgate", "model_providers.envgate": provider };
}

/** Codex gives a server only the variables that it is told to, and would give up before the gate does. */
const serverOverrides = (servers: readonly GatedServer[]): Record<string, TomlValue> =>
  Object.fromEntries(
    servers.map(({ name, command, args, variable }) => [
      `mcp_servers.${name}`,
      { command, args, env_vars: [variable], startup_timeout_sec: 130, tool_timeout_sec: 86_400 },
    ]),
  );

function setUp(context: AgentContext, { home, keys: [key], hook, servers }: Integrations): AgentSetup {
  const overrides = {
    ...(key && providerOverrides(key)),
    ...(hook && hookOverrides(context, hook)),
    ...serverOverrides(servers),
  };
  return {
    args: overrideFlags(overrides),
    // The last `-c` wins, and one after a subcommand hides those before it.
    argsAt: afterLastFlag(context, "-c", "--config"),
    files: home ? [homeConfig(context, home)] : [],
  };
}

export const codex: Agent = {
  id: "codex",
  commands: ["codex"],
  packages: ["@openai/codex"],
  marker: "CODEX_THREAD_ID",
  settings: ["OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_CA_CERTIFICATE", "RUST_LOG"],
  signIn(context) {
    const provider = codexProvider(codexLayers(context));
    if (!provider || provider.requires_openai_auth === true) return ["OPENAI_API_KEY", "CODEX_API_KEY"];
    return [provider.env_key, ...Object.values(asTable(provider.env_http_headers))].flatMap((it) => asText(it) ?? []);
  },
  projectSettings: [".codex/config.toml", ".codex/hooks.json", ".codex/rules"],
  subscription: (context) => ({ file: codexFile(context, "auth.json"), overriddenBy: ["CODEX_API_KEY"] }),
  reloads: (context) => ({ dotenvOverrides: [codexFile(context, ".env")], shellStartup: true }),
  homes: { CODEX_HOME: ".codex" },
  certificateVariables: ["CODEX_CA_CERTIFICATE"],
  needsUserNamespace: true,
  upstreams,
  needsFlagsForBroker: true,
  hook: codexDialect,
  mcp: { through: "flags" },
  setUp,
  // A daemon left by an earlier launch would run this one's commands in that launch's environment.
  filterFlags: (context) => (hasFlag(context, "--no-daemon") ? [] : ["--no-daemon"]),
};
