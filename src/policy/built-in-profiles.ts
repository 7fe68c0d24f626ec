import type { SettingsPatch } from "./core-settings";

const ISOLATION: SettingsPatch = { inherit: "allowlist", agent_key: "broker", home: "disposable", audit: "required" };

export const BUILT_INS: ReadonlyMap<string, SettingsPatch> = new Map<string, SettingsPatch>([
  ["shell", { description: "A person's own terminal", inherit: "all" }],
  ["permissive", { description: "An agent that may use your ordinary credentials", inherit: "non-admin" }],
  ["default", { description: "An agent you start", mask: true }],
  ["delegated", { description: "A subagent or a plugin", inherit: "allowlist", agent_key: "drop" }],
  ["isolated", { description: "An agent that reads untrusted input", ...ISOLATION }],
  ["sandboxed", { description: "The same, enforced by the kernel", ...ISOLATION, sandbox: { enabled: true } }],
]);
