import type { TomlValue } from "../base/quote";
import type { AgentContext, Hook, HookDialect } from "./agent";
import { switchedOn } from "./context";
import { flagValues } from "./flags";
import { claudeFormat } from "./hook-format";

/** Codex silently skips a hook that is not trusted. This trusts exactly one, by the hash of its definition. */
export function hookOverrides(
  { sha256 }: AgentContext,
  { command, timeoutSeconds: timeout }: Hook,
): Record<string, TomlValue> {
  const canonical = {
    event_name: "pre_tool_use",
    hooks: [{ async: false, command, timeout, type: "command" }],
    matcher: "*",
  };
  return {
    "features.hooks": true,
    "hooks.PreToolUse": [{ matcher: "*", hooks: [{ type: "command", command, timeout }] }],
    "hooks.state": {
      "/<session-flags>/config.toml:pre_tool_use:0:0": {
        enabled: true,
        trusted_hash: `sha256:${sha256(JSON.stringify(canonical))}`,
      },
    },
  };
}

export const codexDialect: HookDialect = {
  ...claudeFormat(/^(Bash|shell|shell_command|exec_command)$/),
  needsFlags: true,
  holes: "what is typed into a running shell",
  obstacle(context) {
    if (flagValues(context, "--disable").some((name) => name.endsWith("hooks")))
      return "--disable hooks switches hooks off";
    if (flagValues(context, "-c", "--config").some((it) => /^hooks(\.PreToolUse|\.state)?\s*=/.test(it)))
      return "your own -c hooks would be replaced";
    const remote = switchedOn(context, "--remote", "--cloud");
    return remote && `${remote} runs commands elsewhere`;
  },
};
