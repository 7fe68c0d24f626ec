// The adapter starts Codex's app server itself. It takes no flags, so its settings go in two variables.
import { merged, parseJson } from "../../base/data";
import type {
  Agent,
  AgentContext,
  AgentSetup,
  BrokeredKey,
  Inspection,
  MaskedLaunch,
  MaskRecipe,
  Upstream,
} from "../agent";
import type { GuardContext, GuardRecipe } from "../guard";
import { combineSetups } from "../shared/setup";
import { variable } from "../shared/user-files";
import { upstreams as codexUpstreams, providerOverrides, unknownDestination } from "./broker";
import { carriedSetup } from "./carried";
import { codexProvider, hasSavedSignIn } from "./config";
import { codexGuard } from "./guard";
import { codex } from "./index";
import { inspection as codexInspection, connection } from "./inspection";

const CONFIG = "CODEX_CONFIG";
const PROVIDER = "MODEL_PROVIDER";

const hasOwnProvider = (context: AgentContext): boolean =>
  Boolean(variable(context, PROVIDER)) || /provider|base_url/.test(variable(context, CONFIG) ?? "");

const inspection = (context: AgentContext, launch: MaskedLaunch): Inspection | undefined =>
  hasOwnProvider(context) ? undefined : codexInspection(context, launch);

function upstreams(context: AgentContext): Upstream[] | string {
  if (hasOwnProvider(context))
    return `the broker has no recipe for a provider in ${CONFIG} or ${PROVIDER}, only for one in config.toml`;
  return codexUpstreams(context);
}

function maskRecipe(context: AgentContext, { hasOwnHome }: MaskedLaunch): MaskRecipe | string {
  const keepsSignIn = !hasOwnHome && !codexProvider(context) && hasSavedSignIn(context);
  return keepsSignIn ? "the broker has no recipe for its saved sign-in, only for a key" : { passThrough: [] };
}

function brokerSetup(context: AgentContext, key: BrokeredKey, keepsConfig: boolean): AgentSetup {
  const own = keepsConfig ? parseJson(variable(context, CONFIG)) : {};
  const envgate = providerOverrides(context, key)["model_providers.envgate"];
  return { env: { [PROVIDER]: "envgate", [CONFIG]: JSON.stringify(merged(own, { model_providers: { envgate } })) } };
}

/** The adapter hands the arguments after `cli` to its own copy of Codex. */
function guard(context: GuardContext): GuardRecipe {
  const recipe = codexGuard(context);
  const mixed = recipe.mixedConversations;
  if (!mixed) return recipe;
  const indexQuery: typeof mixed.indexQuery = (ids) => {
    const query = mixed.indexQuery(ids);
    return { ...query, args: ["cli", ...query.args] };
  };
  return { ...recipe, mixedConversations: { ...mixed, indexQuery } };
}

export const codexAcp: Agent = {
  id: "codex-acp",
  variantOf: "codex",
  commands: ["codex-acp"],
  packages: ["@agentclientprotocol/codex-acp"],
  marker: codex.marker,
  settings: [...codex.settings, CONFIG, PROVIDER, "CODEX_PATH", "CODEX_ACP_*", "INITIAL_AGENT_MODE", "NO_BROWSER"],
  // The request can hold a key.
  signIn: (context) => [...codex.signIn(context), "DEFAULT_AUTH_REQUEST"],
  projectSettings: codex.projectSettings,
  hasSavedSignIn,
  ownSignIn: codex.ownSignIn,
  signInFiles: codex.signInFiles,
  reloads: codex.reloads,
  homes: codex.homes,
  hosts: codex.hosts,
  mcpPlaces: codex.mcpPlaces,
  needsUserNamespace: true,
  usesLoginShell: true,
  unknownDestination,
  upstreams,
  maskRecipe,
  inspection,
  connection,
  certificateVariables: codex.certificateVariables,
  setUp(context, integrations) {
    const { home, keys, childGets } = integrations;
    return combineSetups(
      home !== undefined && carriedSetup(context, home, integrations),
      keys[0] && brokerSetup(context, keys[0], childGets(CONFIG)),
    );
  },
  guard,
};
