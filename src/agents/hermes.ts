import type { Agent, GatedServer } from "./agent";
import { byReference, isGated, serverTable } from "./shared/mcp-format";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "./shared/providers";
import { joinPath } from "./shared/user-files";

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
      ? [
          {
            path: joinPath(context, home, ".hermes", "config.yaml"),
            content: (text = "") => withServers(text, servers),
          },
        ]
      : [],
  }),
};
