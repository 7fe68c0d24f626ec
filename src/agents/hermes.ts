import type { ScalarTag } from "yaml";
import { asTable, isTable } from "../base/data";
import { yaml } from "../base/lazy-libraries";
import type { Agent, GatedServer } from "./agent";
import { type CarryRules, carrySettings } from "./shared/carry-settings";
import { byReference, isGated, serverTable } from "./shared/mcp-format";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "./shared/providers";
import { YAML_FORMAT } from "./shared/settings-formats";
import { combineSetups } from "./shared/setup";
import { filesIn, joinPath } from "./shared/user-files";

const OWN_KEYS = [
  "NOUS_API_KEY",
  "GOOGLE_API_KEY",
  "GLM_API_KEY",
  "ZAI_API_KEY",
  "KIMI_API_KEY",
  "MINIMAX_API_KEY",
  "DASHSCOPE_API_KEY",
];

const ownFile = filesIn("HERMES_HOME", ".hermes");

const CARRIED: CarryRules = {
  choices: ["model", "agent.reasoning_effort"],
  denyLists: ["approvals.deny", "agent.disabled_toolsets", "skills.disabled", "security.website_blocklist.domains"],
  limits: ["toolsets", "platform_toolsets", "agent.max_turns"],
  strictValues: {
    "approvals.mode": ["manual"],
    "security.website_blocklist.enabled": [true],
    "security.redact_secrets": [true],
    "security.tirith_fail_open": [false],
  },
  leftBehind: ["terminal.backend"],
};

const SERVERS = "mcp_servers";

/** Writes each of envgate's entries as one line of JSON, which is YAML too. */
const ONE_LINE_JSON: ScalarTag = {
  tag: "!envgate",
  default: true,
  identify: (value) => isTable(value) && Array.isArray(value.args),
  resolve: (text) => text,
  stringify: ({ value }) => JSON.stringify(value),
};

/** Replaces envgate's own servers, and keeps the rest of the file with its comments. */
function withServers(text: string, servers: readonly GatedServer[]): string {
  const settings = YAML_FORMAT.parse(text);
  // Hermes will say what is wrong with it, and rewriting it would lose the user's text.
  if (!settings) return text;
  const existing = asTable(settings[SERVERS]);
  const stale = Object.keys(existing).filter((name) => isGated(name, existing[name]));
  if (stale.length === 0 && servers.length === 0) return text;
  const document = yaml().parseDocument(text, { customTags: [ONE_LINE_JSON], uniqueKeys: false });
  for (const name of stale) document.deleteIn([SERVERS, name]);
  if (document.has(SERVERS) && stale.length === Object.keys(existing).length) document.delete(SERVERS);
  const gated = serverTable(servers, (server) => ({ env: byReference(server) }));
  for (const [name, entry] of Object.entries(gated)) document.setIn([SERVERS, name], new (yaml().Scalar)(entry));
  return document.toString({ lineWidth: 0 });
}

export const hermes: Agent = {
  id: "hermes",
  commands: ["hermes"],
  packages: [],
  settings: ["HERMES_*", ...PROVIDER_SETTINGS],
  homes: { HERMES_HOME: ".hermes" },
  maintenance: ["update", "login", "logout"],
  hosts: ["inference-api.nousresearch.com", "portal.nousresearch.com"],
  mcpPlaces: {
    format: YAML_FORMAT,
    key: "mcp_servers",
    userFiles: (it) => [ownFile(it, "config.yaml")],
    projectFiles: [],
  },
  places: [
    ["private", "~", ".hermes"],
    ["transcripts", "~/.hermes", "sessions state.db logs"],
  ],
  signIn: () => [...OWN_KEYS, ...PROVIDER_KEYS],
  reloads: (context) => ({ dotenvOverrides: [ownFile(context, ".env")] }),
  mcp: { through: "home", isUntested: true },
  setUp(context, { home, servers }) {
    if (!home) return {};
    const from = ownFile(context, "config.yaml");
    const to = joinPath(context, home, ".hermes", "config.yaml");
    return combineSetups(carrySettings(context, { from: [from], to, format: YAML_FORMAT, rules: CARRIED }), {
      files: [{ path: to, content: (text = "") => withServers(text, servers) }],
    });
  },
};
