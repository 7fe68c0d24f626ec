// Claude's hook format, which Codex and Qwen share and Gemini half shares.

import { valueAt } from "../../base/data";
import type { AgentContext, HookDialect } from "../agent";
import { firstSwitchOn } from "./user-files";

const hookEventName = "PreToolUse";

/** A warning carries no decision: "allow" would skip the agent's own permission prompt. */
export const claudeFormat = (shellTools: RegExp): HookDialect => ({
  commandIn: ({ tool_name: tool, tool_input: input }) =>
    typeof tool === "string" && !shellTools.test(tool) ? undefined : (valueAt(input, "command") ?? null),
  block: (reason) => ({
    hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: reason },
  }),
  warn: (text) => ({ systemMessage: text, hookSpecificOutput: { hookEventName, additionalContext: text } }),
});

export const AFTER_EVENTS = ["PostToolUse", "PostToolUseFailure"];

export const noteAfter = (event: string, text: string): object => ({
  hookSpecificOutput: { hookEventName: event, additionalContext: text },
});

export const hooksOffWith =
  (...switches: string[]) =>
  (context: AgentContext): string | undefined => {
    const name = firstSwitchOn(context, ...switches);
    return name && `${name} switches hooks off`;
  };
