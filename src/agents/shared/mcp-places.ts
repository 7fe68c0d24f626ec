import type { Table } from "../../base/data";
import type { AgentContext } from "../context";
import { JSON_FORMAT, type SettingsFormat } from "./settings-formats";

/** Where the user and a project give an agent its MCP servers. */
export interface McpPlaces {
  readonly format: SettingsFormat;
  readonly key: string;
  userFiles(context: AgentContext): string[];
  readonly projectFiles: readonly string[];
  /** What one of the user's files says of one project's folder: further servers, and the names of those that are off. */
  forFolder?(settings: Table, folder: string): { readonly settings: Table; readonly switchedOff: readonly unknown[] };
  /** It takes every setting as it is written. */
  readonly isLiteral?: boolean;
}

export const mcpInJson = (
  userFiles: McpPlaces["userFiles"],
  projectFiles: string[],
  key = "mcpServers",
): McpPlaces => ({ format: JSON_FORMAT, key, userFiles, projectFiles });
