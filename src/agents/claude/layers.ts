// Claude's settings files, in the order in which it applies them.
import { isTable, strictJson, type Table, tryJson, valueAt } from "../../base/data";
import { expandPath, samePath } from "../../base/host";
import type { AgentContext } from "../agent";
import { flagValues } from "../shared/flags";
import { joinPath } from "../shared/user-files";
import { claudeFile, givenSettings, isInlineJson, userState } from "./config";

export interface Layer {
  readonly source: "user" | "project" | "local" | "flag" | "managed" | "server";
  /** For messages. */
  readonly name: string;
  /** Undefined if it is broken, and could have named the destination. */
  readonly settings: Table | undefined;
}

const MANAGED_FOLDERS: Record<string, string> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

const PREFERENCES = "/Library/Managed Preferences";
const PROFILE = "com.anthropic.claudecode.plist";

export const isInProject = ({ source }: Layer): boolean => source === "project" || source === "local";

export const isByOrganisation = ({ source }: Layer): boolean => source === "managed" || source === "server";

export const variableIn = ({ settings }: Layer, name: string): unknown => valueAt(settings, "env", name);

export const firstSetIn = (layers: readonly Layer[], names: readonly string[]): string | undefined =>
  names.find((name) => layers.some((layer) => variableIn(layer, name) !== undefined));

function fileLayer(context: AgentContext, source: Layer["source"], name: string): Layer {
  const text = context.read(name)?.trim() || "{}";
  const strict = strictJson(text);
  if (isTable(strict)) return { source, name, settings: strict };
  const layer = { source, name, settings: {} };
  // Claude skips such a file. A repository must not be able to turn the mask off with one that sets no variable.
  const isHarmless = !text.includes('"env"') && (isInProject(layer) || tryJson(text));
  return isHarmless ? layer : { ...layer, settings: undefined };
}

function managedLayers(context: AgentContext): Layer[] {
  const folder = MANAGED_FOLDERS[context.host.platform] ?? "/etc/claude-code";
  const dropIns = joinPath(context, folder, "managed-settings.d");
  const names = (context.list?.(dropIns) ?? []).filter((name) => /^[^.].*\.json$/.test(name)).sort();
  const paths = [
    joinPath(context, folder, "managed-settings.json"),
    ...names.map((it) => joinPath(context, dropIns, it)),
  ];
  return paths.map((path) => fileLayer(context, "managed", path));
}

function projectLayers(context: AgentContext): Layer[] {
  const at = (name: string): string => joinPath(context, context.host.cwd, ".claude", name);
  const isUsersOwn = samePath(context.host, at("settings.json"), claudeFile(context, "settings.json"));
  const shared = isUsersOwn ? [] : [fileLayer(context, "project", at("settings.json"))];
  return [...shared, fileLayer(context, "local", at("settings.local.json"))];
}

function flagLayer(context: AgentContext): Layer {
  const given = flagValues(context, "--settings").at(-1);
  const settings = givenSettings(context);
  const file = given && !isInlineJson(given) && expandPath(context.host, given, context.host.cwd);
  const isProjects = settings && file && context.isAgentWritable?.(file);
  return { source: isProjects ? "local" : "flag", name: "your --settings", settings };
}

/** A later one wins. What the organisation keeps on Anthropic's servers is left out: see `serverLayer`. */
export function allLayers(context: AgentContext): Layer[] {
  const sources = flagValues(context, "--setting-sources").at(-1)?.split(",");
  const chosen = [fileLayer(context, "user", claudeFile(context, "settings.json")), ...projectLayers(context)];
  return [
    { source: "user", name: ".claude.json", settings: { env: userState(context).env } },
    ...chosen.filter(({ source }) => sources?.some((it) => it.trim() === source) ?? true),
    flagLayer(context),
    ...managedLayers(context),
  ];
}

/** As Claude last saved them. It applies them only while it talks to Anthropic's own host. */
export const serverLayer = (context: AgentContext): Layer =>
  fileLayer(context, "server", claudeFile(context, "remote-settings.json"));

/** Managed settings that are there, and that only Claude can read. */
export function unreadPolicy(context: AgentContext): string | undefined {
  const hasHelper = ({ settings }: Layer): unknown => settings?.policyHelper ?? settings?.policyHelpers;
  if (managedLayers(context).some(hasHelper)) return "a program computes its managed settings";
  if (context.host.platform !== "darwin") return undefined;
  const perUser = context.list?.(PREFERENCES) ?? [];
  const hasProfile = perUser.some((it) => it === PROFILE || context.list?.(`${PREFERENCES}/${it}`)?.includes(PROFILE));
  return hasProfile ? "envgate does not read its managed preferences" : undefined;
}
