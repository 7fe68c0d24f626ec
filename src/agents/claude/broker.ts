// Where Claude's sign-in goes, and the settings that keep its requests at the broker.
import { asText, parseJson, type Table, valueAt } from "../../base/data";
import { isOn } from "../../base/host";
import { Secret } from "../../base/secret";
import type { AgentContext, AgentSetup, BrokeredKey, MaskedLaunch, MaskRecipe, Upstream } from "../agent";
import { hasFlag } from "../shared/flags";
import { MASKED_PLACEHOLDER_END, withoutBroker } from "../shared/placeholder";
import { joinPath } from "../shared/user-files";
import { CLOUD_SWITCHES, givenSettings, setting, userSettings, userState } from "./config";
import { modelVariables } from "./model";
import { cloudsInUse, hasKeyInSettings, isDeclined, isManaged, VENDOR_KEYS } from "./sign-in";
import { isRemoteControl } from "./subcommands";

const VENDOR = "https://api.anthropic.com";
const BASE_URL = "ANTHROPIC_BASE_URL";
const SOCKET = "ANTHROPIC_UNIX_SOCKET";

export function unknownDestination(context: AgentContext): string | undefined {
  if (!userSettings(context)) return "its settings.json is not valid JSON";
  return givenSettings(context) ? undefined : "your --settings cannot be read";
}

export function upstreams(context: AgentContext): Upstream[] | string {
  const [cloud] = cloudsInUse(context);
  if (cloud) return `the broker has no recipe for ${cloud}`;
  const legacy = () => asText(valueAt(userState(context), "env", BASE_URL));
  const baseUrl = setting(context, BASE_URL) ?? legacy() ?? VENDOR;
  const lines = setting(context, "ANTHROPIC_CUSTOM_HEADERS");
  const headers = lines ? { lines: new Secret(lines), variables: ["ANTHROPIC_CUSTOM_HEADERS"] } : undefined;
  return VENDOR_KEYS.map((name) => ({ variable: name, api: "anthropic", baseUrl, basePath: "", headers }));
}

export function maskRecipe(context: AgentContext, launch: MaskedLaunch): MaskRecipe | string {
  if (isRemoteControl(context) || hasFlag(context, "--remote-control")) {
    return "Remote Control does not work behind a base URL";
  }
  if (setting(context, SOCKET)) return `the broker has no recipe for ${SOCKET}`;
  const gaps = launch.takesFlags ? [] : ["this command takes no --settings, so a settings file can send it elsewhere"];
  const passThrough = launch.upstreams.slice(0, 1);
  if (launch.hasOwnHome) return { passThrough, gaps };
  const key = "ANTHROPIC_API_KEY";
  // With a brokered key Claude ignores every other sign-in. So it keeps the key if another might win.
  const keepsKeys = hasKeyInSettings(context) || isDeclined(context, key, MASKED_PLACEHOLDER_END);
  return { passThrough, gaps, keepsKeys, unusedKeys: isDeclined(context, key) ? [key] : [] };
}

/** What the project's settings put under `env`. */
const projectVariable = (context: AgentContext, name: string): unknown =>
  ["settings.local.json", "settings.json"]
    .map((file) => joinPath(context, context.host.cwd, ".claude", file))
    .filter((path) => path !== joinPath(context, context.host.home, ".claude", "settings.json"))
    .map((path) => valueAt(parseJson(context.read(path)), "env", name))
    .find(Boolean);

/** The first variable with which the project's settings choose another way to the model. */
const projectRedirect = (context: AgentContext, { baseUrl }: BrokeredKey): string | undefined =>
  [BASE_URL, SOCKET].find((name) => (projectVariable(context, name) ?? baseUrl) !== baseUrl) ??
  CLOUD_SWITCHES.find((name) => isOn(projectVariable(context, name)));

/** Settings that beat a project's: each of these variables could send the requests past the mask. */
export function maskPins(context: AgentContext, [route]: readonly BrokeredKey[]): Table | undefined {
  if (!route?.isMasked) return undefined;
  const exempt = ["no_proxy", "NO_PROXY"].flatMap((name) => setting(context, name)?.split(",") ?? []);
  const noProxy = exempt.includes("*") ? "*" : [...new Set([...exempt, "127.0.0.1"])].join(",");
  const cleared = [...CLOUD_SWITCHES, SOCKET];
  // A key that the project has for its own gateway must not go to another host.
  if (!route.placeholder && projectRedirect(context, route))
    cleared.push(...VENDOR_KEYS.filter((name) => projectVariable(context, name)));
  const blanks = Object.fromEntries(cleared.map((name) => [name, ""]));
  return { env: { ...blanks, [BASE_URL]: route.url, NO_PROXY: noProxy, no_proxy: noProxy } };
}

function brokerWarnings(context: AgentContext, route: BrokeredKey): string[] {
  const warnings: string[] = [];
  // With a gateway of the user's own, Claude is behind a base URL anyway.
  if (new URL(route.baseUrl).origin === VENDOR && isManaged(context)) {
    warnings.push(
      `behind the broker, Claude fetches no organisation's managed settings. If you need them: ${withoutBroker(route)}`,
    );
  }
  const redirect = route.isMasked && projectRedirect(context, route);
  if (redirect)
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
  new URL(baseUrl).origin === VENDOR
    ? ["fewer beta features, no Remote Control, and no managed settings from Anthropic's servers"]
    : [];
