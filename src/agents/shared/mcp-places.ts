import type { AgentContext } from "../context";
import { JSON_FORMAT, type SettingsFormat } from "./settings-formats";

/** Where the user and a project give an agent its MCP servers. */
export interface McpPlaces {
  readonly format: SettingsFormat;
  readonly key: string;
  userFiles(context: AgentContext): string[];
  readonly projectFiles: readonly string[];
  /** It takes every setting as it is written. */
  readonly isLiteral?: boolean;
}

export const mcpInJson = (
  userFiles: McpPlaces["userFiles"],
  projectFiles: string[],
  key = "mcpServers",
): McpPlaces => ({ format: JSON_FORMAT, key, userFiles, projectFiles });
