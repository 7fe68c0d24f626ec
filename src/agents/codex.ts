import type { Agent } from "../policy/agent";
import { codexFile, codexLayers, codexProvider } from "./codex-config";
import { asTable, asText, hasFlag } from "./context";

export const codex: Agent = {
  id: "codex",
  commands: ["codex"],
  packages: ["@openai/codex"],
  marker: "CODEX_THREAD_ID",
  settings: ["OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_CA_CERTIFICATE", "RUST_LOG"],
  signIn(context) {
    const provider = codexProvider(codexLayers(context));
    if (!provider || provider.requires_openai_auth === true) return ["OPENAI_API_KEY", "CODEX_API_KEY"];
    return [provider.env_key, ...Object.values(asTable(provider.env_http_headers))].flatMap((it) => asText(it) ?? []);
  },
  projectSettings: [".codex/config.toml", ".codex/hooks.json", ".codex/rules"],
  subscription: (context) => ({ file: codexFile(context, "auth.json"), beatenBy: ["CODEX_API_KEY"] }),
  reloads: (context) => ({ overriding: [codexFile(context, ".env")], shellStartup: true }),
  // A daemon left by an earlier launch would run this one's commands in that launch's environment.
  filterFlags: (context) => (hasFlag(context, "--no-daemon") ? [] : ["--no-daemon"]),
};
