// The user's restrictions, model and provider, for a separate home. Nothing here widens, signs in or starts a program.

import { asTable, asText, isTable, merged, type Table, valueAt } from "../../base/data";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { carriedFile, plainSettings } from "../shared/carry-settings";
import { TOML_FORMAT } from "../shared/settings-formats";
import { combineSetups } from "../shared/setup";
import { accepted, oneOf, picked } from "../shared/tables";
import { joinPath, trustAnswersFor } from "../shared/user-files";
import { codexLayers, codexProvider, codexProviderId, PROVIDER_BEHAVIOUR, userConfig } from "./config";
import { carriedRules } from "./rules";

const CHOICES = [
  "model",
  "review_model",
  "model_reasoning_effort",
  "model_reasoning_summary",
  "model_verbosity",
  "model_context_window",
  "model_auto_compact_token_limit",
  "service_tier",
  "oss_provider",
  "check_for_update_on_startup",
  "analytics",
  "forced_login_method",
  "forced_chatgpt_workspace_id",
];

const switchedOff = (table: unknown): Table =>
  Object.fromEntries(Object.entries(asTable(table)).filter(([, value]) => value === false));

function restrictionsIn(config: Table): Table {
  const shell = config.shell_environment_policy;
  return {
    ...accepted(config, {
      approval_policy: (policy) => oneOf("untrusted", "on-request")(policy) || isTable(policy),
      sandbox_mode: oneOf("read-only"),
      default_permissions: oneOf(":read-only"),
      web_search: oneOf("disabled"),
      allow_login_shell: oneOf(false),
    }),
    sandbox_workspace_write: accepted(config.sandbox_workspace_write, {
      network_access: oneOf(false),
      exclude_slash_tmp: oneOf(true),
      exclude_tmpdir_env_var: oneOf(true),
    }),
    shell_environment_policy: {
      ...picked(shell, ["exclude", "include_only", "filters"]),
      ...accepted(shell, { inherit: oneOf("core", "none"), ignore_default_excludes: oneOf(false) }),
    },
    history: accepted(config.history, { persistence: oneOf("none") }),
    features: switchedOff(config.features),
    tools: switchedOff(config.tools),
    feedback: switchedOff(config.feedback),
  };
}

const CARRIED_OF_PROVIDER = [
  ...PROVIDER_BEHAVIOUR,
  "env_key",
  "env_http_headers",
  "requires_openai_auth",
  "supports_websockets",
];

/** Without it, Codex would take the prompt and a gateway's sign-in to OpenAI. */
function providerIn(context: AgentContext, config: Table): Table {
  const provider = codexProvider(context);
  if (!provider) return { openai_base_url: asText(config.openai_base_url) };
  const id = codexProviderId(context);
  const definition = {
    ...picked(provider, CARRIED_OF_PROVIDER),
    base_url: asText(provider.base_url),
    query_params: picked(provider.query_params, ["api-version"]),
    aws: picked(provider.aws, ["region"]),
  };
  return { model_provider: id, model_providers: { [id]: definition } };
}

function leftBehind(context: AgentContext, config: Table, isBrokered: boolean): string[] {
  if (!userConfig(context)) return ["your Codex config.toml is not valid, so none of its restrictions apply here."];
  const warnings: string[] = [];
  // A profile of permissions grants and denies in one list, so no part of it can be taken alone.
  if (/^[^:]/.test(String(config.default_permissions ?? "")))
    warnings.push("your Codex default_permissions do not apply in a separate home.");
  const provider = isBrokered ? undefined : codexProvider(context);
  const credentials = Object.keys(picked(provider, ["http_headers", "experimental_bearer_token", "auth"]));
  if (credentials.length > 0)
    warnings.push(`a separate home gets no credential, so your Codex provider lacks its ${credentials.join(" and ")}.`);
  return warnings;
}

export function carriedSetup(context: AgentContext, home: string, integrations: Integrations): AgentSetup {
  const layers = codexLayers(context);
  const config = layers.reduceRight<Table>((weaker, layer) => merged(weaker, layer), {});
  const isBrokered = integrations.keys.some((key) => key.placeholder);
  const answers = trustAnswersFor(context, userConfig(context)?.projects).map(([folder, it]) => [
    folder,
    { trust_level: valueAt(it, "trust_level") },
  ]);
  const { settings, warnings } = plainSettings({
    ...picked(config, CHOICES),
    ...restrictionsIn(config),
    ...(!isBrokered && providerIn(context, config)),
  });
  const to = joinPath(context, home, ".codex", "config.toml");
  return combineSetups(
    carriedFile(context, { to, format: TOML_FORMAT }, { ...settings, projects: Object.fromEntries(answers) }),
    carriedRules(context, home, integrations),
    { warnings: [...warnings, ...leftBehind(context, config, isBrokered)] },
  );
}
