// When Codex must come to the mask through the proxy, and how it reaches its host.
import { asList, asTable, asText, parseJson, valueAt } from "../../base/data";
import type { AgentContext, Connection, Inspection, MaskedLaunch } from "../agent";
import { hasFlag } from "../shared/flags";
import { connectionVariables, dotenvIn, hasManagedPreferences } from "../shared/user-files";
import { baseUrlOf, isFixed, VENDOR } from "./broker";
import {
  codexFile,
  codexLayers,
  codexProvider,
  codexSetting,
  hasSavedSignIn,
  hasSubscription,
  isNonInteractive,
} from "./config";

export const CHATGPT = "https://chatgpt.com/backend-api/codex";

/** Only a workspace has a host and a region of its own. */
const PERSONAL_PLANS = ["free", "go", "plus", "pro", "prolite"];

/** Its own `.env` wins over the environment. */
export const connection = (context: AgentContext): Connection => ({
  variables: connectionVariables(dotenvIn(context, codexFile(context, ".env"))),
});

/** The variables that lose to its saved sign-in. */
export function unusedKeys(context: AgentContext, launch: MaskedLaunch): string[] {
  const isSignedIn = launch.hasKey("CODEX_ACCESS_TOKEN") || (!launch.hasOwnHome && hasSavedSignIn(context));
  if (!isSignedIn || asText(codexProvider(context)?.env_key)) return [];
  return ["OPENAI_API_KEY", ...(isNonInteractive(context) ? [] : ["CODEX_API_KEY"])];
}

function mayUseWorkspace(context: AgentContext, { hasKey, hasOwnHome }: MaskedLaunch): boolean {
  const provider = codexProvider(context);
  if (provider && (provider.requires_openai_auth !== true || provider.env_key)) return false;
  if (isNonInteractive(context) && hasKey("CODEX_API_KEY")) return false;
  if (hasKey("CODEX_ACCESS_TOKEN")) return true;
  if (hasOwnHome || !hasSavedSignIn(context)) return false;
  const saved = parseJson(context.read(codexFile(context, "auth.json")));
  // A sign-in in the keyring does not show its plan.
  if (!hasSubscription(context)) return !saved.OPENAI_API_KEY;
  const [, claims = ""] = String(valueAt(saved, "tokens", "id_token")).split(".");
  const account = parseJson(Buffer.from(claims, "base64url").toString())["https://api.openai.com/auth"];
  const isPersonal = PERSONAL_PLANS.includes(String(valueAt(account, "chatgpt_plan_type")));
  return !isPersonal || codexSetting(codexLayers(context), "chatgpt_base_url") !== undefined;
}

const ACCOUNT_CHECK: Inspection["discovery"] = {
  path: /\/accounts\/check$/,
  baseUrlsIn: (reply) =>
    asList(valueAt(reply, "accounts"))
      .flatMap((account) => asText(asTable(account).workspace_backend_origin) ?? [])
      .map((origin) => `${origin.replace(/\/+$/, "")}/backend-api/codex`),
};

function reasonFor(context: AgentContext, usesWorkspace: boolean): string | undefined {
  if (isFixed(context)) return "its managed configuration fixes its provider";
  if (hasManagedPreferences(context, "com.openai.codex")) return "its managed preferences can fix its provider";
  return usesWorkspace ? "a ChatGPT workspace chooses its own host" : undefined;
}

export function inspection(context: AgentContext, launch: MaskedLaunch): Inspection | undefined {
  const usesWorkspace = mayUseWorkspace(context, launch);
  const reason = reasonFor(context, usesWorkspace);
  const baseUrl = baseUrlOf(context);
  if (!reason || !baseUrl || hasFlag(context, "--oss") || hasFlag(context, "--remote")) return undefined;
  const backend = asText(codexSetting(codexLayers(context), "chatgpt_base_url"));
  const atChatGpt = [CHATGPT, ...(backend ? [`${backend.replace(/\/+$/, "")}/codex`] : [])];
  const overridden = Object.keys(launch.hasOwnHome ? {} : (connection(context).variables ?? {})).find((it) =>
    /proxy/i.test(it),
  );
  const isUnread = hasManagedPreferences(context, "com.openai.codex");
  return {
    reason,
    baseUrls: [baseUrl, ...(usesWorkspace || baseUrl === VENDOR ? atChatGpt : [])],
    discovery: usesWorkspace ? ACCOUNT_CHECK : undefined,
    unusedKeys: unusedKeys(context, launch),
    gaps: isUnread ? ["not a provider that only its managed preferences name"] : [],
    obstacle: overridden && `${overridden} in ${codexFile(context, ".env")} would take it past envgate's proxy`,
  };
}
