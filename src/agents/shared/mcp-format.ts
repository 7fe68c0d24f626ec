// The `mcpServers` table that most agents share.

import { asTable, parseJson, type Table } from "../../base/data";
import type { PlannedFile } from "../../base/planned-file";
import type { GatedServer } from "../agent";

/** The capability is named, never written: the agent fills it in from its environment. */
export const byReference = ({ variable }: GatedServer): Table => ({ [variable]: `\${${variable}}` });

export const serverTable = (
  servers: readonly GatedServer[],
  more: (server: GatedServer) => Table = () => ({}),
): Table =>
  Object.fromEntries(
    servers.map((server) => [server.name, { command: server.command, args: server.args, ...more(server) }]),
  );

export const isGated = (entry: unknown): boolean => JSON.stringify(entry).includes("mcp.cjs");

/** For a file in the agent's home, where an earlier launch's entries must go and the user's must stay. */
export const serversFile = (path: string, servers: Table): PlannedFile => ({
  path,
  content(text) {
    const existing = parseJson(text);
    const own = Object.entries(asTable(existing.mcpServers)).filter(([, entry]) => !isGated(entry));
    return `${JSON.stringify({ ...existing, mcpServers: { ...Object.fromEntries(own), ...servers } }, null, 2)}\n`;
  },
});
