// Claude's hook format, which Codex and Qwen share and Gemini half shares.
import type { AgentContext, Hook, HookDialect } from "../policy/agent";
import { expandPath } from "../policy/host";
import { dig, flagValues, switchedOn, type Table, tryJson } from "./context";

const hookEventName = "PreToolUse";

/** A warning carries no decision: "allow" would skip the agent's own permission prompt. */
export const claudeFormat = (shellTools: RegExp): HookDialect => ({
  commandIn: ({ tool_name: tool, tool_input: input }) =>
    typeof tool === "string" && !shellTools.test(tool) ? undefined : (dig(input, "command") ?? null),
  block: (reason) => ({
    hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: reason },
  }),
  warn: (text) => ({ systemMessage: text, hookSpecificOutput: { hookEventName, additionalContext: text } }),
});

export const hooksOffWith =
  (...switches: string[]) =>
  (context: AgentContext): string | undefined => {
    const name = switchedOn(context, ...switches);
    return name && `${name} switches hooks off`;
  };

const SHELL_TOOLS = "Bash|Monitor|PowerShell";

/** A project's settings could otherwise switch every hook off. */
export const HOOKS_PINNED = { disableAllHooks: false };

export const claudeHookEntry = ({ command, timeoutSeconds, isClosed }: Hook): Table => ({
  matcher: SHELL_TOOLS,
  hooks: [{ type: "command", command, timeout: timeoutSeconds, ...(isClosed && { onFailure: "block" }) }],
});

/** The value of `--settings`, which is JSON or a file's path. */
export function flagSettings(context: AgentContext, given: string): Table | undefined {
  const text = given.trimStart().startsWith("{")
    ? given
    : context.read(expandPath(context.host, given, context.host.cwd));
  return text === undefined ? undefined : tryJson(text);
}

export const claudeDialect: HookDialect = {
  ...claudeFormat(new RegExp(`^(${SHELL_TOOLS})$`)),
  needsFlags: true,
  obstacle(context) {
    const given = flagValues(context, "--settings").at(-1);
    if (given !== undefined && !flagSettings(context, given))
      return "your --settings cannot be read, and would replace the hook";
    return hooksOffWith("--bare", "--safe-mode", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")(context);
  },
};
