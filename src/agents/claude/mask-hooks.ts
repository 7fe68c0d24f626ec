// When Claude is masked through its hooks, and the settings that install them.
import { asList, type Table, valueAt } from "../../base/data";
import { ancestors, isOn } from "../../base/host";
import type { AgentContext, HooksWay, MaskedLaunch, MaskHooks } from "../agent";
import { hasFlag } from "../shared/flags";
import { BASE_URL, CONNECTION_VARIABLES, isVendor, loopbackExempt, SOCKET } from "./broker";
import { CLOUD_SWITCHES, userState } from "./config";
import { claudeDialect } from "./hook";
import { allLayers, firstSetIn, isByOrganisation, isInProject, type Layer, serverLayer, unreadPolicy } from "./layers";
import { routeSetting, settingIn } from "./setting";
import { cloudsInUse, isManaged, VENDOR_KEYS } from "./sign-in";
import { asksNoModel, isPrinting, isRemoteControl } from "./subcommands";

const MISSES = [
  "what Claude adds by itself: CLAUDE.md, a resumed conversation, the output of a `!` command, a note of a changed file",
];

const IN_REGISTRY = "requests that a policy in the registry sends elsewhere, since envgate does not read it";

/** Managed settings beat every variable and flag that could point Claude at the broker. */
function fixedByOrganisation(layers: readonly Layer[]): string | undefined {
  const managed = layers.filter(isByOrganisation);
  if (managed.some(({ settings }) => settings?.forceLoginGatewayUrl)) return "forceLoginGatewayUrl";
  return firstSetIn(managed, [BASE_URL]);
}

const layersInForce = (context: AgentContext): Layer[] => [
  ...allLayers(context),
  ...(isVendor(routeSetting(context, BASE_URL)) ? [serverLayer(context)] : []),
];

/** The name in lower case wins, so envgate's own exemption loses only to a managed `no_proxy`. */
function proxiesLoopback(context: AgentContext): boolean {
  const layers = layersInForce(context);
  const exempt = settingIn(context, layers, "no_proxy");
  if (!exempt || !firstSetIn(layers.filter(isByOrganisation), ["no_proxy"])) return false;
  const hasProxy = CONNECTION_VARIABLES.some(
    (name) => /^https?_proxy$/i.test(name) && settingIn(context, layers, name),
  );
  return hasProxy && !/127\.0\.0\.1|^\*$/.test(exempt);
}

/** Claude heeds a project's variables only once the user trusts the folder, and does not ask with `-p`. */
export function isTrusted(context: AgentContext): boolean {
  const { projects } = userState(context);
  const isAccepted = (folder: string): boolean => valueAt(projects, folder, "hasTrustDialogAccepted") === true;
  return isPrinting(context) || ancestors(context.host, context.host.cwd).some(isAccepted);
}

/** Why a base URL would change what Claude does, or could not be set. */
function reasonForHooks(context: AgentContext, { isKeyHeld, hasOwnHome, hasKey }: MaskedLaunch): string | undefined {
  // Only the broker can sign in with such a key.
  if (isKeyHeld && VENDOR_KEYS.some(hasKey) && cloudsInUse(context).length === 0) return undefined;
  // Through hooks Claude keeps its key, so a confined launch's project must not be able to choose them.
  const isPinned = isKeyHeld || hasOwnHome || (!context.followsProject && VENDOR_KEYS.some(hasKey));
  const layers = allLayers(context).filter((layer) => !(isPinned && isInProject(layer)));
  const value = (name: string): string | undefined => settingIn(context, layers, name);
  const elsewhere = CLOUD_SWITCHES.find((name) => isOn(value(name))) ?? (value(SOCKET) && SOCKET);
  if (elsewhere) return `${elsewhere} is set`;
  const fixed = fixedByOrganisation(layers);
  if (fixed) return `managed settings set ${fixed}`;
  if (proxiesLoopback(context)) return "managed settings send 127.0.0.1 to a proxy";
  const unread = unreadPolicy(context);
  if (unread) return unread;
  const chosen = firstSetIn(layers.filter(isInProject), [BASE_URL, ...CONNECTION_VARIABLES]);
  if (chosen && !(context.followsProject && isTrusted(context))) return `the project sets ${chosen}`;
  if (layers.some(({ settings }) => settings?.proxyAuthHelper)) return "a helper signs in to its proxy";
  if (!isVendor(value(BASE_URL))) return undefined;
  const startsRemote = [userState(context), ...layers.map((it) => it.settings)].some(
    (it) => it?.remoteControlAtStartup,
  );
  if (isRemoteControl(context) || hasFlag(context, "--remote-control") || hasFlag(context, "--rc") || startsRemote)
    return "Remote Control does not work behind a base URL";
  if (context.host.platform === "win32" && value("ANTHROPIC_AUTH_TOKEN"))
    return "the registry, which envgate does not read, may name the gateway for ANTHROPIC_AUTH_TOKEN";
  return !hasOwnHome && isManaged(context)
    ? "behind a base URL it would not fetch your organisation's policy"
    : undefined;
}

const ALLOWS_LOOPBACK = /^(\*|http:\/\/(127\.0\.0\.1:?)?\*(\/\*)?)$/;

function switchedOffBy(layer: Layer): string | undefined {
  const settings = layer.settings ?? {};
  // A repository's own switch is overridden.
  if (settings.disableAllHooks === true && layer.source !== "project") return "disableAllHooks";
  if (!isByOrganisation(layer)) return undefined;
  if (settings.allowManagedHooksOnly === true) return "allowManagedHooksOnly";
  const locked = settings.strictPluginOnlyCustomization;
  if (locked === true || asList(locked).includes("hooks")) return "strictPluginOnlyCustomization";
  const urls = settings.allowedHttpHookUrls;
  return urls && !asList(urls).some((it) => ALLOWS_LOOPBACK.test(String(it))) ? "allowedHttpHookUrls" : undefined;
}

function hooksObstacle(context: AgentContext, { takesFlags, hasOwnHome }: MaskedLaunch): string | undefined {
  if (!takesFlags) return "this command takes no --settings";
  if (proxiesLoopback(context)) return "its hooks would go to the proxy as well";
  for (const layer of layersInForce(context)) {
    const key = switchedOffBy(layer);
    if (key) return `${key} in ${layer.name} switches hooks off`;
  }
  return claudeDialect.obstacle?.(context, hasOwnHome) || undefined;
}

export function hooksWay(context: AgentContext, launch: MaskedLaunch): HooksWay {
  const reason = reasonForHooks(context, launch);
  const misses = reason ? MISSES : context.host.platform === "win32" ? [IN_REGISTRY] : [];
  return { reason, obstacle: hooksObstacle(context, launch), misses, startsSession: !asksNoModel(context) };
}

const MASKING_EVENTS = ["UserPromptSubmit", "PostToolUse", "PostToolBatch", "PreCompact", "SessionEnd"];

/** To be layered over the user's own `--settings`. An HTTP hook starts no process. */
export function maskHookSettings(context: AgentContext, hooks: MaskHooks | undefined): Table {
  if (!hooks) return {};
  const { url, isWayIn } = hooks;
  const entry = (event: string): Table[] => [
    { hooks: [{ type: "http", url, ...(isWayIn && event !== "SessionEnd" && { onFailure: "block" }) }] },
  ];
  const limitsUrls = allLayers(context).some(({ settings }) => settings?.allowedHttpHookUrls);
  return {
    hooks: Object.fromEntries((isWayIn ? MASKING_EVENTS : ["PreToolUse"]).map((event) => [event, entry(event)])),
    ...(isWayIn && { disableAllHooks: false, env: loopbackExempt(context, layersInForce(context)) }),
    ...(limitsUrls && { allowedHttpHookUrls: [url] }),
  };
}
