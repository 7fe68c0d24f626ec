import type { AgentContext, OwnSignIn } from "../agent";
import { hasFlag } from "../shared/flags";
import { dotenvValue } from "../shared/user-files";
import { codexFile, codexLayers, codexProvider, codexSetting, hasSavedSignIn } from "./config";

/** `names` are the variables that it signs in with, which its own `.env` may set. */
export function ownSignIn(context: AgentContext, names: readonly string[], hasKeyring: boolean): OwnSignIn {
  const layers = codexLayers(context);
  if (names.some((name) => dotenvValue(context, codexFile(context, ".env"), name))) return "found";
  if (hasFlag(context, "--oss")) return "unknown";
  const provider = codexProvider(layers);
  if (provider && provider.requires_openai_auth !== true) return provider.env_key ? "none" : "unknown";
  if (codexSetting(layers, "cli_auth_credentials_store") === "keyring" && !hasKeyring) return "none";
  return hasSavedSignIn(context) ? "found" : "none";
}
