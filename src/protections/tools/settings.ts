import * as v from "valibot";
import type { SettingOption } from "../../config/options";
import {
  boolean,
  command,
  described,
  group,
  list,
  nonEmptyText,
  type SettingsOf,
  seconds,
  secrets,
  setting,
  table,
  text,
  variables,
} from "../../policy/setting";

const toolName = v.pipe(
  text,
  v.regex(/^[A-Za-z][\w-]{0,31}$/, "a short name of letters, digits, dashes and underscores"),
);

const tool = table({
  command: described(command, "The stdio MCP server"),
  allow: described(list(nonEmptyText), "The tools that the agent may list and call, as names or globs"),
  env: described(variables, "Its plain settings"),
  secrets: described(secrets, "Its credentials, which the agent never gets"),
  timeout: described(seconds, "How many seconds a call may take; 120 if left out"),
});

export const TOOLS_SETTINGS = {
  tools: setting(v.record(toolName, tool, "a table"), {}, "MCP servers that run outside the agent"),
  browser: group("A browser behind the same gate", {
    enabled: setting(boolean, false, "Whether the agent gets a browser"),
    path: setting(nonEmptyText, "", "Chromium or Chrome; looked for if left out"),
  }),
};

export type ToolsSettings = SettingsOf<typeof TOOLS_SETTINGS>;

export const BROWSER_OPTION: SettingOption<ToolsSettings> = {
  name: "browser",
  description: "give the agent a browser through the gate",
  toSettings: (enabled: boolean) => ({ browser: { enabled } }),
};
