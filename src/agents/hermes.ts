import type { ScalarTag } from "yaml";
import { asTable, isTable, valueAt } from "../base/data";
import { yaml } from "../base/lazy-libraries";
import type { Agent, GatedServer } from "./agent";
import { byReference, isGated, serverTable } from "./shared/mcp-format";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "./shared/providers";
import { joinPath } from "./shared/user-files";

const SERVERS = "mcp_servers";

/** Writes each of envgate's entries as one line of JSON, which is YAML too. */
const ONE_LINE_JSON: ScalarTag = {
  tag: "!envgate",
  default: true,
  identify: (value) => isTable(value) && Array.isArray(value.args) && isGated(value),
  resolve: (text) => text,
  stringify: ({ value }) => JSON.stringify(value),
};

/** Replaces envgate's own servers, and keeps the rest of the file with its comments. */
function withServers(text: string, servers: readonly GatedServer[]): string {
  const document = yaml().parseDocument(text, { customTags: [ONE_LINE_JSON] });
  // Hermes will say what is wrong with it, and rewriting it would lose the user's text.
  if (document.errors.length > 0) return text;
  const existing = asTable(valueAt(document.toJS(), SERVERS));
  const stale = Object.keys(existing).filter((name) => isGated(existing[name]));
  if (stale.length === 0 && servers.length === 0) return text;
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
