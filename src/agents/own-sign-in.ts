// Whether an agent can sign in without any of its key variables.
import { valueAt } from "../base/data";
import { isOn } from "../base/host";
import type { Agent, AgentContext } from "./agent";
import { flagSettings } from "./claude/config";
import { cloudsInUse, VENDOR_KEYS } from "./claude/sign-in";
import { codexFile, codexLayers, codexProvider, codexSetting } from "./codex/config";
import { flagValues, hasFlag } from "./shared/flags";
import { dotenvValue, projectJson, variable } from "./shared/user-files";

/** `unknown` where the sign-in can lie somewhere that no file shows, such as a keychain or a cloud's own tools. */
export type OwnSignIn = "found" | "none" | "unknown";

function claudeSignIn(context: AgentContext): OwnSignIn {
  const settings = [
    ...flagValues(context, "--settings").map((given) => flagSettings(context, given)),
    ...["settings.json", "settings.local.json"].flatMap((name) => projectJson(context, ".claude", name)),
  ];
  const hasKey = (it: unknown): boolean =>
    Boolean(valueAt(it, "apiKeyHelper")) || VENDOR_KEYS.some((name) => valueAt(it, "env", name));
  return settings.some(hasKey) ? "found" : "none";
}

function codexSignIn(agent: Agent, context: AgentContext, hasKeyring: boolean): OwnSignIn {
  const layers = codexLayers(context);
  const names = agent.signIn(context);
  if (names.some((name) => dotenvValue(context, codexFile(context, ".env"), name))) return "found";
  if (hasFlag(context, "--oss")) return "unknown";
  const provider = codexProvider(layers);
  if (provider && provider.requires_openai_auth !== true) return provider.env_key ? "none" : "unknown";
  if (codexSetting(layers, "cli_auth_credentials_store") === "keyring" && !hasKeyring) return "none";
  return agent.hasSavedSignIn?.(context) ? "found" : "none";
}

export function ownSignIn(agent: Agent, context: AgentContext, hasKeyring: boolean): OwnSignIn {
  const id = agent.variantOf ?? agent.id;
  if (id === "codex") return codexSignIn(agent, context, hasKeyring);
  if (agent.hasSavedSignIn?.(context)) return "found";
  return id === "claude" && !usesCloud(agent, context) ? claudeSignIn(context) : "unknown";
}

/** A cloud's credentials can come from the machine itself, in any home. */
export const usesCloud = (agent: Agent, context: AgentContext): boolean =>
  (agent.variantOf ?? agent.id) === "claude"
    ? cloudsInUse(context).length > 0
    : agent.id === "gemini" && isOn(variable(context, "GOOGLE_GENAI_USE_VERTEXAI"));
