import { asList, type Table, valueAt } from "../../base/data";
import type { AgentContext, Hook, HookDialect } from "../agent";
import { claudeFormat, hooksOffWith } from "../shared/hook-format";
import { givenSettings } from "./config";
import { setting } from "./setting";

const SHELL_TOOLS = "Bash|Monitor|PowerShell";

/** Claude starts hooks through the program that this names. */
const SHELL_PREFIX = "CLAUDE_CODE_SHELL_PREFIX";

/** What a project's settings could otherwise switch the hook off with. */
export const hookPins = (context: AgentContext): Table => ({
  disableAllHooks: false,
  env: setting(context, SHELL_PREFIX) ? undefined : { [SHELL_PREFIX]: "" },
});

export const claudeHookEntry = ({ command, timeoutSeconds, failsClosed }: Hook): Table => ({
  matcher: SHELL_TOOLS,
  hooks: [{ type: "command", command, timeout: timeoutSeconds, ...(failsClosed && { onFailure: "block" }) }],
});

export const claudeDialect: HookDialect = {
  ...claudeFormat(new RegExp(`^(${SHELL_TOOLS})$`)),
  needsFlags: true,
  obstacle(context) {
    if (!givenSettings(context)) return "your --settings cannot be read, and would replace the hook";
    return hooksOffWith("--bare", "--safe-mode", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")(context);
  },
};

/** `own` are the settings that the user gave with `--settings`. */
export function hookSettings(context: AgentContext, hook: Hook, own: Table): Table {
  const hooks = [...asList(valueAt(own, "hooks", "PreToolUse")), claudeHookEntry(hook)];
  return { ...hookPins(context), hooks: { PreToolUse: hooks } };
}
