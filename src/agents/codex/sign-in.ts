import { asTable, asText } from "../../base/data";
import type { AgentContext, OwnSignIn } from "../agent";
import { hasFlag } from "../shared/flags";
import { dotenvValue } from "../shared/user-files";
import { codexFile, codexLayers, codexProvider, codexSetting, hasSavedSignIn } from "./config";

const OPENAI_SIGN_IN = ["OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"];

export function signIn(context: AgentContext): string[] {
  const provider = codexProvider(context);
  if (!provider) return OPENAI_SIGN_IN;
  const own = [provider.env_key, ...Object.values(asTable(provider.env_http_headers))].flatMap(
    (it) => asText(it) ?? [],
  );
  return provider.requires_openai_auth === true ? [...OPENAI_SIGN_IN, ...own] : own;
}

/** Its own `.env` may set a variable that it signs in with. */
export function ownSignIn(context: AgentContext, hasKeyring: boolean): OwnSignIn {
  if (signIn(context).some((name) => dotenvValue(context, codexFile(context, ".env"), name))) return "found";
  if (hasFlag(context, "--oss")) return "unknown";
  const provider = codexProvider(context);
  if (provider && provider.requires_openai_auth !== true) return provider.env_key ? "none" : "unknown";
  if (codexSetting(codexLayers(context), "cli_auth_credentials_store") === "keyring" && !hasKeyring) return "none";
  return hasSavedSignIn(context) ? "found" : "none";
}
