// Where Claude's sign-in goes, and the settings that keep its requests at the broker.
import type { Table } from "../../base/data";
import { expandPath, isOn } from "../../base/host";
import { Secret } from "../../base/secret";
import type { AgentContext, AgentSetup, BrokeredKey, Connection, MaskedLaunch, MaskRecipe, Upstream } from "../agent";
import { MASKED_PLACEHOLDER_END, withoutBroker } from "../shared/placeholder";
import { CLOUD_SWITCHES } from "./config";
import { allLayers, isInProject, type Layer, unreadPolicy, variableIn } from "./layers";
import { modelVariables } from "./model";
import { routeLayers, routeSetting, settingIn } from "./setting";
import { cloudsInUse, hasKeyInSettings, isDeclined, isManaged, isUnapproved, VENDOR_KEYS } from "./sign-in";

const VENDOR = "https://api.anthropic.com";
export const BASE_URL = "ANTHROPIC_BASE_URL";
export const SOCKET = "ANTHROPIC_UNIX_SOCKET";

const CLIENT = "CLAUDE_CODE_CLIENT";
const PROXIES = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]);
const FOR_EVERY_HOST = [...PROXIES, "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"];
export const CONNECTION_VARIABLES = [...FOR_EVERY_HOST, `${CLIENT}_CERT`, `${CLIENT}_KEY`];

export const isVendor = (baseUrl = VENDOR): boolean => URL.canParse(baseUrl) && new URL(baseUrl).origin === VENDOR;

export function unknownDestination(context: AgentContext): string | undefined {
  const broken = routeLayers(context).find(({ settings }) => !settings);
  return broken && (broken.source === "flag" ? `${broken.name} cannot be read` : `${broken.name} is not valid JSON`);
}

export function connection(context: AgentContext): Connection {
  const layers = routeLayers(context);
  const inSettings = FOR_EVERY_HOST.filter((name) => layers.some((it) => variableIn(it, name) !== undefined));
  const variables = Object.fromEntries(inSettings.map((name) => [name, routeSetting(context, name) ?? ""]));
  const [cert, key, phrase] = ["CERT", "KEY", "KEY_PASSPHRASE"].map((it) => routeSetting(context, `${CLIENT}_${it}`));
  if (!cert || !key) return { variables };
  const path = (given: string): string => expandPath(context.host, given, context.host.cwd);
  const passphrase = phrase ? new Secret(phrase) : undefined;
  return { variables, clientCertificate: { cert: path(cert), key: path(key), passphrase } };
}

export function upstreams(context: AgentContext): Upstream[] | string {
  const [cloud] = cloudsInUse(context);
  if (cloud) return `the broker has no recipe for ${cloud}`;
  const unread = unreadPolicy(context);
  if (unread) return `${unread}, so its base URL is unknown`;
  const baseUrl = routeSetting(context, BASE_URL) ?? VENDOR;
  const lines = routeSetting(context, "ANTHROPIC_CUSTOM_HEADERS");
  const headers = lines ? { lines: new Secret(lines), variables: ["ANTHROPIC_CUSTOM_HEADERS"] } : undefined;
  return VENDOR_KEYS.map((name) => ({ variable: name, api: "anthropic", baseUrl, basePath: "", headers }));
}

export function maskRecipe(context: AgentContext, launch: MaskedLaunch): MaskRecipe | string {
  if (routeSetting(context, SOCKET)) return `the broker has no recipe for ${SOCKET}`;
  const gaps = launch.takesFlags ? [] : ["this command takes no --settings, so a settings file can send it elsewhere"];
  const passThrough = launch.upstreams.slice(0, 1);
  if (launch.hasOwnHome) return { passThrough, gaps };
  const key = "ANTHROPIC_API_KEY";
  // The guard approves the placeholder in its own copy of Claude's state. The user's file is not changed for that.
  const wouldAsk = !launch.isGuarded && launch.hasKey(key) && isUnapproved(context, MASKED_PLACEHOLDER_END);
  // With a brokered key Claude ignores every other sign-in. So it keeps the key if another might win.
  const keepsKeys = wouldAsk || hasKeyInSettings(context) || isDeclined(context, key, MASKED_PLACEHOLDER_END);
  return { passThrough, gaps, keepsKeys, unusedKeys: isDeclined(context, key) ? [key] : [] };
}

/** What the project's settings put under `env`. */
const projectVariable = (context: AgentContext, name: string): unknown =>
  allLayers(context)
    .filter(isInProject)
    .map((layer) => variableIn(layer, name))
    .findLast(Boolean);

/** The first variable with which the project's settings choose another way to the model. */
const projectRedirect = (context: AgentContext, { baseUrl }: BrokeredKey): string | undefined =>
  [BASE_URL, SOCKET].find((name) => (projectVariable(context, name) ?? baseUrl) !== baseUrl) ??
  CLOUD_SWITCHES.find((name) => isOn(projectVariable(context, name)));

/** Claude sends even loopback to a proxy: its requests to the broker, and its hooks. */
export function loopbackExempt(context: AgentContext, layers: readonly Layer[]): Table {
  const exempt = ["no_proxy", "NO_PROXY"].flatMap((name) => settingIn(context, layers, name)?.split(",") ?? []);
  const noProxy = exempt.includes("*") ? "*" : [...new Set([...exempt, "127.0.0.1"])].join(",");
  return { NO_PROXY: noProxy, no_proxy: noProxy };
}

/** Settings that beat a project's: each of these variables could send the requests past the mask. */
export function maskPins(context: AgentContext, [route]: readonly BrokeredKey[]): Table | undefined {
  if (!route?.isMasked) return undefined;
  const cleared = [...CLOUD_SWITCHES, SOCKET];
  // A key that the project has for its own gateway must not go to another host.
  if (!route.placeholder && projectRedirect(context, route))
    cleared.push(...VENDOR_KEYS.filter((name) => projectVariable(context, name)));
  const blanks = Object.fromEntries(cleared.map((name) => [name, ""]));
  return { env: { ...blanks, [BASE_URL]: route.url, ...loopbackExempt(context, routeLayers(context)) } };
}

function brokerWarnings(context: AgentContext, route: BrokeredKey): string[] {
  const warnings: string[] = [];
  // With a gateway of the user's own, Claude is behind a base URL anyway.
  if (isVendor(route.baseUrl) && isManaged(context)) {
    warnings.push(
      `behind the broker, Claude fetches no organisation's managed settings. If you need them: ${withoutBroker(route)}`,
    );
  }
  const redirect =
    projectRedirect(context, route) ?? CONNECTION_VARIABLES.find((name) => projectVariable(context, name));
  if (redirect && route.isMasked && !context.followsProject)
    warnings.push(`the mask ignores the project's ${redirect}. To use it, set it in your shell, or add --no-mask.`);
  return warnings;
}

export function brokerSetup(context: AgentContext, route: BrokeredKey, readsProject: boolean): AgentSetup {
  // This stops a project's settings from choosing another base URL, but also makes Claude ignore a saved sign-in.
  const managed = route.placeholder && {
    ...modelVariables(context, readsProject),
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1",
  };
  return { env: { ...managed, [BASE_URL]: route.url }, warnings: brokerWarnings(context, route) };
}

export const brokerDifferences = ({ baseUrl }: Upstream): string[] =>
  isVendor(baseUrl) ? ["fewer beta features, no Remote Control, and no managed settings from Anthropic's servers"] : [];
