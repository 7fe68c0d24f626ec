import type { Agent, GatedServer } from "./agent";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "./clouds";
import { within } from "./context";
import { byReference, isGated, serverTable } from "./mcp-format";

/** Rewrites only envgate's entries under `mcp_servers`. Each is one line of JSON, which is YAML too. */
function withServers(yaml: string, servers: readonly GatedServer[]): string {
  const table = serverTable(servers, (server) => ({ env: byReference(server) }));
  const gated = Object.entries(table).map(([name, entry]) => `  ${name}: ${JSON.stringify(entry)}\n`);
  const text = yaml === "" || yaml.endsWith("\n") ? yaml : `${yaml}\n`;
  const [section, body = ""] = /^mcp_servers:[ {}]*\n((?: .*\n)*)/m.exec(text) ?? [];
  const entries = [...body.split(/^(?= {2}\S)/m).filter((entry) => entry && !isGated(entry)), ...gated];
  const rewritten = entries.length > 0 ? `mcp_servers:\n${entries.join("")}` : "";
  return section ? text.replace(section, () => rewritten) : text + rewritten;
}

export const hermes: Agent = {
  id: "hermes",
  commands: ["hermes"],
  packages: [],
  settings: ["HERMES_*", ...PROVIDER_SETTINGS],
  homes: { HERMES_HOME: ".hermes" },
  signIn: () => ["NOUS_API_KEY", ...PROVIDER_KEYS],
  mcp: { through: "home", isUntested: true },
  setUp: (context, { home, servers }) => ({
    files: home
      ? [{ path: within(context, home, ".hermes", "config.yaml"), content: (text = "") => withServers(text, servers) }]
      : [],
  }),
};
