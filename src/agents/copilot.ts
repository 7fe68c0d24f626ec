import type { Agent, AgentContext, PlannedFile, Upstream } from "../policy/agent";
import { isWithin } from "../policy/host";
import { Secret } from "../policy/secret";
import { asList, jsonFile, parseJson, userFile, variable, within } from "./context";

const PROVIDER_KEYS = ["COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN"];
const HEADERS = "COPILOT_PROVIDER_HEADERS";

function upstreams(context: AgentContext): Upstream[] | string {
  const baseUrl = variable(context, "COPILOT_PROVIDER_BASE_URL");
  const type = variable(context, "COPILOT_PROVIDER_TYPE") ?? "openai";
  if (!baseUrl) return "the broker has no recipe for a GitHub sign-in, only for COPILOT_PROVIDER_BASE_URL";
  if (type !== "openai" && type !== "anthropic") return "the broker has no recipe for this COPILOT_PROVIDER_TYPE";
  const headers = {
    lines: new Secret(variable(context, HEADERS)?.replaceAll("\\n", "\n") ?? ""),
    variables: [HEADERS],
  };
  return PROVIDER_KEYS.map((name) => ({
    variable: name,
    api: type,
    baseUrl,
    mount: type === "openai" ? "/v1" : "",
    headers,
  }));
}

function trustAnswers(context: AgentContext, home: string): PlannedFile {
  const user = parseJson(context.read(userFile(context, "COPILOT_HOME", ".copilot", "config.json")));
  const folders = asList(user.trustedFolders ?? user.trusted_folders);
  const here = folders.filter((folder) => isWithin(context.host, String(folder), context.host.cwd));
  return jsonFile(within(context, home, ".copilot", "config.json"), (existing) => ({
    trustedFolders: [...new Set([...asList(existing.trustedFolders), ...here])],
  }));
}

export const copilot: Agent = {
  id: "copilot",
  commands: ["copilot"],
  packages: ["@github/copilot"],
  marker: "COPILOT_CLI",
  settings: ["COPILOT_*", "GH_HOST"],
  projectSettings: [
    ".github/hooks",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".github/mcp.json",
  ],
  // It would also take GH_TOKEN and GITHUB_TOKEN, but those open far more than a model.
  signIn: () => ["COPILOT_GITHUB_TOKEN", ...PROVIDER_KEYS, HEADERS],
  homes: { COPILOT_HOME: ".copilot" },
  upstreams,
  setUp: (context, { home, keys: [key] }) => ({
    env: key && { COPILOT_PROVIDER_BASE_URL: key.url },
    files: home ? [trustAnswers(context, home)] : [],
  }),
};
