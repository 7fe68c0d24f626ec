import { asText, parseJson, type Table, tryJson, valueAt } from "../../base/data";
import { expandPath } from "../../base/host";
import type { AgentContext } from "../agent";
import { flagValues } from "../shared/flags";
import { filesIn, userFile, variable } from "../shared/user-files";

export const CLOUD_SWITCHES = ["BEDROCK", "MANTLE", "ANTHROPIC_AWS", "VERTEX", "ANTHROPIC_GOOGLE_CLOUD", "FOUNDRY"].map(
  (cloud) => `CLAUDE_CODE_USE_${cloud}`,
);

export const claudeFile = filesIn("CLAUDE_CONFIG_DIR", ".claude");

/** It lies beside the usual folder, but inside one that was moved. */
export const statePath = (context: AgentContext): string => userFile(context, "CLAUDE_CONFIG_DIR", "", ".claude.json");

/** The value of `--settings`, which is JSON or a file's path. */
export function flagSettings(context: AgentContext, given: string): Table | undefined {
  const text = given.trimStart().startsWith("{")
    ? given
    : context.read(expandPath(context.host, given, context.host.cwd));
  return text === undefined ? undefined : tryJson(text);
}

/** Empty without a `--settings`, and undefined if the last one cannot be read. */
export function givenSettings(context: AgentContext): Table | undefined {
  const given = flagValues(context, "--settings").at(-1);
  return given === undefined ? {} : flagSettings(context, given);
}

export const userSettings = (context: AgentContext): Table | undefined =>
  tryJson(context.read(claudeFile(context, "settings.json")));

export const userState = (context: AgentContext): Table => parseJson(context.read(statePath(context)));

/** A variable as Claude sees it: `env` in the user's settings wins. A project's settings never count. */
export function setting(context: AgentContext, name: string): string | undefined {
  const value = valueAt(givenSettings(context), "env", name) ?? valueAt(userSettings(context), "env", name);
  return (value === undefined ? undefined : asText(String(value))) ?? variable(context, name);
}
