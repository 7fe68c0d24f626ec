import { parseJson, type Table, tryJson } from "../../base/data";
import { expandPath } from "../../base/host";
import { memoized } from "../../base/memoized";
import type { AgentContext } from "../agent";
import { flagValues } from "../shared/flags";
import { filesIn, userFile } from "../shared/user-files";

export const CLOUD_SWITCHES = ["BEDROCK", "MANTLE", "ANTHROPIC_AWS", "VERTEX", "ANTHROPIC_GOOGLE_CLOUD", "FOUNDRY"].map(
  (cloud) => `CLAUDE_CODE_USE_${cloud}`,
);

export const claudeFile = filesIn("CLAUDE_CONFIG_DIR", ".claude");

/** It lies beside the usual folder, but inside one that was moved. */
export const statePath = (context: AgentContext): string => userFile(context, "CLAUDE_CONFIG_DIR", "", ".claude.json");

export const isInlineJson = (given: string): boolean => given.trimStart().startsWith("{");

/** The value of `--settings`, which is JSON or a file's path. */
export function flagSettings(context: AgentContext, given: string): Table | undefined {
  const text = isInlineJson(given) ? given : context.read(expandPath(context.host, given, context.host.cwd));
  return text === undefined ? undefined : tryJson(text);
}

/** Empty without a `--settings`, and undefined if the last one cannot be read. */
export function givenSettings(context: AgentContext): Table | undefined {
  const given = flagValues(context, "--settings").at(-1);
  return given === undefined ? {} : flagSettings(context, given);
}

export const userSettings = (context: AgentContext): Table | undefined =>
  tryJson(context.read(claudeFile(context, "settings.json")));

/** The state file can be megabytes, and is consulted for every variable. */
const parsedState = memoized(parseJson);

export const userState = (context: AgentContext): Table => parsedState(context.read(statePath(context)) ?? "");
