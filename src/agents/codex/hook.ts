import { asList, asTable, valueAt } from "../../base/data";
import { shellWord, type TomlValue } from "../../base/quote";
import type { AgentContext, Hook, HookDialect, TrustQuery } from "../agent";
import { flagValues } from "../shared/flags";
import { claudeFormat } from "../shared/hook-format";
import { firstSwitchOn } from "../shared/user-files";
import { codexLayers, overrideFlags } from "./config";

/** Codex silently skips a hook that is not trusted. This trusts exactly these, by the hashes of their definitions. */
export function hookOverrides({ sha256 }: AgentContext, ...hooks: Hook[]): Record<string, TomlValue> {
  const handlers = hooks.map(({ command, timeoutSeconds: timeout }) => ({ command, timeout, type: "command" }));
  const states = handlers.map((handler, index) => {
    const canonical = { event_name: "pre_tool_use", hooks: [{ async: false, ...handler }], matcher: "*" };
    const state = { enabled: true, trusted_hash: `sha256:${sha256(JSON.stringify(canonical))}` };
    return [`/<session-flags>/config.toml:pre_tool_use:${index}:0`, state];
  });
  return {
    "features.hooks": true,
    "hooks.PreToolUse": handlers.map(({ type, command, timeout }) => ({
      matcher: "*",
      hooks: [{ type, command, timeout }],
    })),
    "hooks.state": Object.fromEntries(states),
  };
}

const BYPASSED =
  "envgate stopped this tool, because the requests of Codex do not pass the mask. To accept that: --no-mask";

/** Behind the proxy Codex chooses its own host, which can be one that the proxy does not open. */
export function bypassHook(context: AgentContext, mark: string | undefined): Hook[] {
  const areHooksOff = codexLayers(context).some((layer) => valueAt(layer, "features", "hooks") === false);
  if (!mark || areHooksOff || context.host.platform === "win32" || codexDialect.obstacle?.(context, false)) return [];
  const check = `test -e "$1" || { echo "$2" >&2; exit 2; }`;
  return [
    {
      command: ["/bin/sh", "-c", check, "sh", mark, BYPASSED].map(shellWord).join(" "),
      timeoutSeconds: 10,
      failsClosed: true,
    },
  ];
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
