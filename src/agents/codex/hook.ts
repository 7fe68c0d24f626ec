import { asList, asTable, valueAt } from "../../base/data";
import type { TomlValue } from "../../base/quote";
import type { AgentContext, Hook, HookDialect, TrustQuery } from "../agent";
import { flagValues } from "../shared/flags";
import { claudeFormat } from "../shared/hook-format";
import { firstSwitchOn } from "../shared/user-files";
import { overrideFlags } from "./config";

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

/** The hash that earns trust is internal to Codex, so a new version may reject it. */
function trustQuery(context: AgentContext, hook: Hook, home: string): TrustQuery {
  const offline = { "analytics.enabled": false, "features.plugins": false, "features.apps": false };
  return {
    args: ["app-server", ...overrideFlags({ ...offline, ...hookOverrides(context, hook) })],
    env: { HOME: home, CODEX_HOME: home },
    requests: [
      { method: "initialize", params: { clientInfo: { name: "envgate", version: "1" } } },
      { method: "hooks/list", params: { cwds: [home] } },
    ],
    flaw(result) {
      const folders = valueAt(result, "data");
      if (!Array.isArray(folders)) return "codex app-server did not say whether it trusts the hook";
      const hooks = folders.flatMap((it) => asList(valueAt(it, "hooks")));
      const own = asTable(hooks.find((it) => valueAt(it, "command") === hook.command));
      return own.enabled && own.trustStatus === "trusted" ? undefined : "this version of codex does not trust the hook";
    },
  };
}

export const codexDialect: HookDialect = {
  ...claudeFormat(/^(Bash|shell|shell_command|exec_command)$/),
  needsFlags: true,
  trustQuery,
  unscanned: "what is typed into a running shell",
  obstacle(context) {
    if (flagValues(context, "--disable").some((name) => name.endsWith("hooks")))
      return "--disable hooks switches hooks off";
    if (flagValues(context, "-c", "--config").some((it) => /^hooks(\.PreToolUse|\.state)?\s*=/.test(it)))
      return "your own -c hooks would be replaced";
    const remote = firstSwitchOn(context, "--remote", "--cloud");
    return remote && `${remote} runs commands elsewhere`;
  },
};
