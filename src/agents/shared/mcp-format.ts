// The `mcpServers` table that most agents share.

import { asList, asTable, type Table, tryJson, valueAt } from "../../base/data";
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

const HELPER = /[\\/]mcp\.cjs$/;
const SOCKET = /[\\/]socket$|^\\\\\.\\pipe\\envgate-/;

/** Whether envgate wrote this entry. Its arguments are then the helper, a launch's socket and the entry's own name. */
export function isGated(name: string, entry: unknown): boolean {
  const [helper, socket, ...rest] = asList(valueAt(entry, "args"));
  return HELPER.test(String(helper)) && SOCKET.test(String(socket)) && rest.length === 1 && rest[0] === name;
}

/** For a file in the agent's home, where an earlier launch's entries must go and the user's must stay. */
export const serversFile = (path: string, servers: Table): PlannedFile => ({
  path,
  content(text) {
    const existing = tryJson(text);
    // The agent will say what is wrong with it, and rewriting it would lose the user's text.
    if (!existing) return text ?? "";
    const own = Object.entries(asTable(existing.mcpServers)).filter(([name, entry]) => !isGated(name, entry));
    return `${JSON.stringify({ ...existing, mcpServers: { ...Object.fromEntries(own), ...servers } }, null, 2)}\n`;
  },
});
