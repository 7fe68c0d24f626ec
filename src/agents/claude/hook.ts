import { asList, merged, type Table, valueAt } from "../../base/data";
import type { AgentContext, AgentSetup, Hook, HookDialect } from "../agent";
import { afterLastFlag, flagValues } from "../shared/flags";
import { claudeFormat, hooksOffWith } from "../shared/hook-format";
import { jsonFile } from "../shared/setup";
import { joinPath } from "../shared/user-files";
import { flagSettings, setting } from "./config";
import { firstFlagAt } from "./subcommands";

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
    const given = flagValues(context, "--settings").at(-1);
    if (given !== undefined && !flagSettings(context, given))
      return "your --settings cannot be read, and would replace the hook";
    return hooksOffWith("--bare", "--safe-mode", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")(context);
  },
};

/** A later `--settings` replaces an earlier one, so the user's own is merged into envgate's, which goes last. */
export function hookSetup(context: AgentContext, hook: Hook, launchFilesDir: string): AgentSetup {
  const given = flagValues(context, "--settings").at(-1);
  const own = given === undefined ? {} : (flagSettings(context, given) ?? {});
  const hooks = [...asList(valueAt(own, "hooks", "PreToolUse")), claudeHookEntry(hook)];
  const settings = merged(own, { ...hookPins(context), hooks: { PreToolUse: hooks } });
  if (given === undefined) return { args: ["--settings", JSON.stringify(settings)], argsAt: firstFlagAt(context) };
  // The user's settings may hold a secret, which must not become an argument.
  const path = joinPath(context, launchFilesDir, "settings.json");
  return {
    args: ["--settings", path],
    argsAt: afterLastFlag(context, "--settings"),
    files: [jsonFile(path, settings)],
  };
}
