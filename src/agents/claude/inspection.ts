// The proxy as the way into the mask, for a gateway that managed settings fix while hooks are switched off.
import type { Table } from "../../base/data";
import { isOn } from "../../base/host";
import type { AgentContext, HooksWay, Inspection, Integrations, MaskedLaunch } from "../agent";
import { BASE_URL, CONNECTION_VARIABLES, isVendor, SOCKET } from "./broker";
import { CLOUD_SWITCHES } from "./config";
import { allLayers, firstSetIn, isByOrganisation, isInProject, type Layer, unreadPolicy } from "./layers";
import { hooksWay, isTrusted } from "./mask-hooks";
import { routeLayers, settingIn } from "./setting";

/** With either, Claude trusts the proxy. So settings may replace one of them. */
const AUTHORITIES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"];

const OTHER_WAYS = [...CLOUD_SWITCHES, SOCKET];

/** Not Anthropic's own host: there each request carries a checksum, which masking would falsify. */
function managedGateway(context: AgentContext): URL | undefined {
  const layers = routeLayers(context);
  const value = (name: string): string | undefined => settingIn(context, layers, name);
  const baseUrl = (firstSetIn(layers.filter(isByOrganisation), [BASE_URL]) && value(BASE_URL)) ?? "";
  const goesElsewhere = CLOUD_SWITCHES.some((name) => isOn(value(name))) || value(SOCKET) || unreadPolicy(context);
  return URL.canParse(baseUrl) && !isVendor(baseUrl) && !goesElsewhere ? new URL(baseUrl) : undefined;
}

/** Errs towards yes. */
function couldExempt(noProxy: string, { hostname }: URL): boolean {
  const entries = noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  return entries.some((entry) => hostname.endsWith(entry.replace(/^\*?\.?|:\d+$/g, "")));
}

/** The variable in these layers that would beat envgate's. Those in capitals lose to envgate's in lower case. */
function rivalIn(context: AgentContext, layers: readonly Layer[], gateway: URL): string | undefined {
  const isSet = (name: string): boolean => firstSetIn(layers, [name]) !== undefined;
  const proxies = ["https_proxy", ...(gateway.protocol === "http:" ? ["http_proxy"] : [])];
  const isExempt = isSet("no_proxy") && couldExempt(settingIn(context, layers, "no_proxy") ?? "", gateway);
  const authorities = AUTHORITIES.every(isSet) ? AUTHORITIES.join(" with ") : undefined;
  return proxies.find(isSet) ?? (isExempt ? "no_proxy" : authorities);
}

function proxyObstacle(context: AgentContext, { takesFlags }: MaskedLaunch, gateway: URL): string | undefined {
  const layers = routeLayers(context);
  if (layers.some(({ settings }) => settings?.proxyAuthHelper)) return "a helper signs in to its proxy";
  const chosen = firstSetIn(layers.filter(isInProject), CONNECTION_VARIABLES);
  if (chosen && !isTrusted(context)) return `a project that you have not trusted sets ${chosen}`;
  const rival = rivalIn(context, takesFlags ? layers.filter(isByOrganisation) : allLayers(context), gateway);
  return rival && `${rival} in its settings would take it past envgate's proxy`;
}

export function inspection(context: AgentContext, launch: MaskedLaunch): Inspection | undefined {
  const gateway = managedGateway(context);
  if (!gateway) return undefined;
  const { reason, obstacle } = hooksWay(context, launch);
  if (!reason || !obstacle) return undefined;
  return {
    reason: `${reason}, and ${obstacle}`,
    baseUrls: [gateway.href],
    obstacle: proxyObstacle(context, launch, gateway),
  };
}

/** Hooks give way to the proxy where they cannot run and it can be tried. */
export function maskHooks(context: AgentContext, launch: MaskedLaunch): HooksWay {
  const way = hooksWay(context, launch);
  return inspection(context, launch) ? { ...way, reason: undefined } : way;
}

/** Settings that keep the user's and the project's from sending the requests past the proxy. */
export function proxyPins(context: AgentContext, { inspection, childValue }: Integrations): Table {
  if (!inspection) return {};
  const layers = allLayers(context).filter((layer) => !isByOrganisation(layer));
  const ofProxy = ["https_proxy", "http_proxy", "no_proxy", ...AUTHORITIES].filter((name) => childValue?.(name));
  const pins = [...ofProxy.map((name) => [name, childValue?.(name)]), ...OTHER_WAYS.map((name) => [name, ""])];
  const needed = pins.filter(([name = ""]) => firstSetIn(layers, [name]));
  return needed.length > 0 ? { env: Object.fromEntries(needed) } : {};
}
