// The variables that Claude signs in with, and when one of them takes a subscription's place.
import { asList, asTable, parseJson, type Table, valueAt } from "../../base/data";
import { isOn } from "../../base/host";
import type { AgentContext, OwnSignIn, Subscription } from "../agent";
import { flagValues } from "../shared/flags";
import { AWS_SIGN_IN, AWS_SIGN_IN_FILES } from "../shared/providers";
import { projectJson, variable } from "../shared/user-files";
import { CLOUD_SWITCHES, claudeFile, flagSettings, statePath, userSettings, userState } from "./config";
import { serverLayer } from "./layers";
import { routeLayers, setting } from "./setting";
import { isPrinting } from "./subcommands";

export const VENDOR_KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];

const SIGN_IN = [
  ...VENDOR_KEYS,
  "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
  "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
  "ANTHROPIC_CUSTOM_HEADERS",
  "ANTHROPIC_FOUNDRY_API_KEY",
  "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
  "ANTHROPIC_AWS_API_KEY",
];

/** The switches that are on, of those that send Claude to a cloud's own API. */
export const cloudsInUse = (context: AgentContext): string[] =>
  CLOUD_SWITCHES.filter((name) => isOn(setting(context, name)));

const usesAws = (context: AgentContext): boolean =>
  cloudsInUse(context).some((name) => /_(BEDROCK|MANTLE|AWS)$/.test(name));

const usesGoogle = (context: AgentContext): boolean =>
  cloudsInUse(context).some((name) => /_(VERTEX|GOOGLE_CLOUD)$/.test(name));

const signIn = (context: AgentContext): string[] => [
  ...SIGN_IN,
  ...(usesAws(context) ? AWS_SIGN_IN : []),
  ...(usesGoogle(context) ? ["GOOGLE_APPLICATION_CREDENTIALS"] : []),
];

const signInFileVariables = (context: AgentContext): string[] => (usesAws(context) ? AWS_SIGN_IN_FILES : []);

/** The terminal interface asks about an API key once, and remembers a "no" by the key's last 20 characters. */
export function isDeclined(context: AgentContext, name: string, key = variable(context, name)): boolean {
  if (name !== "ANTHROPIC_API_KEY" || isPrinting(context)) return false;
  const declined = asList(valueAt(userState(context), "customApiKeyResponses", "rejected"));
  return declined.includes(key?.slice(-20));
}

/** Whether the terminal interface would ask the user about this key. */
export function isUnapproved(context: AgentContext, key: string): boolean {
  const approved = asList(valueAt(userState(context), "customApiKeyResponses", "approved"));
  return !isPrinting(context) && !approved.includes(key.slice(-20));
}

const credentialsFile = (context: AgentContext): string => claudeFile(context, ".credentials.json");

const signInFiles = (context: AgentContext): string[] => [
  credentialsFile(context),
  claudeFile(context, "settings.json"),
  statePath(context),
];

/** envgate never reads the keychain. Claude records the account, without its token, in a file. */
const isInKeychain = (context: AgentContext): boolean =>
  context.host.platform === "darwin" && "oauthAccount" in userState(context);

/** The file can also hold only the sign-ins of MCP servers. */
const hasSubscription = (context: AgentContext): boolean =>
  "claudeAiOauth" in parseJson(context.read(credentialsFile(context))) || isInKeychain(context);

const holdsKey = (settings: Table | undefined): boolean =>
  Boolean(settings?.apiKeyHelper) || VENDOR_KEYS.some((name) => valueAt(settings, "env", name));

export const hasKeyInSettings = (context: AgentContext): boolean =>
  routeLayers(context).some(({ settings }) => holdsKey(settings));

const hasSavedSignIn = (context: AgentContext): boolean =>
  hasSubscription(context) || holdsKey(userSettings(context)) || "primaryApiKey" in userState(context);

/** Whether an organisation may keep settings for this user on Anthropic's servers. */
export function isManaged(context: AgentContext): boolean {
  const plan = valueAt(parseJson(context.read(credentialsFile(context))), "claudeAiOauth", "subscriptionType");
  // On macOS the plan is in the keychain, and the account's record repeats it.
  const organisation = valueAt(userState(context), "oauthAccount", "organizationType");
  const limits = parseJson(context.read(claudeFile(context, "policy-limits.json"))).restrictions;
  const hasFetched = [serverLayer(context).settings, limits].some((it) => Object.keys(asTable(it)).length > 0);
  return hasFetched || [plan, organisation].some((it) => /(team|enterprise)$/.test(String(it)));
}

const subscription = (context: AgentContext): Subscription => ({
  file: credentialsFile(context),
  isInKeychain: isInKeychain(context),
  overriddenBy: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
  losesTo: (name) => hasSubscription(context) && cloudsInUse(context).length === 0 && !isDeclined(context, name),
});

const usesCloud = (context: AgentContext): boolean => cloudsInUse(context).length > 0;

function ownSignIn(context: AgentContext): OwnSignIn {
  if (hasSavedSignIn(context) || hasKeyInSettings(context)) return "found";
  if (usesCloud(context)) return "unknown";
  const settings = [
    ...flagValues(context, "--settings").map((given) => flagSettings(context, given)),
    ...["settings.json", "settings.local.json"].flatMap((name) => projectJson(context, ".claude", name)),
  ];
  return settings.some(holdsKey) ? "found" : "none";
}

/** The members of `Agent` that are about signing in. */
export const signInFacts = {
  signIn,
  signInFileVariables,
  signInFiles,
  subscription,
  hasSavedSignIn,
  ownSignIn,
  usesCloud,
};
