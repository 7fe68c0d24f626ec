// The layers of settings that Gemini and Qwen both have.

import { asList, merged, parseJson, type Table, tryJson, valueAt } from "../../base/data";
import { isWithin, pathsOf } from "../../base/host";
import type { AgentContext } from "../agent";
import type { NamedPath } from "../context";
import { hasFlag } from "./flags";
import { importsIn, namedByFlag, namedByFlags, namedInSettings, programsIn, splitAtCommas } from "./named-paths";
import { joinPath, variable } from "./user-files";

export interface Product {
  /** Starts the names of the variables that move its system files. */
  readonly prefix: string;
  readonly macFolder: string;
  readonly systemFolder: string;
  readonly projectFolder: string;
  ownFile(context: AgentContext, name: string): string;
  /** Whether it would load a project's files, given the settings of the user and the system. */
  trustsProject(context: AgentContext, settings: Table): boolean;
}

export function systemFiles(context: AgentContext, { prefix, macFolder, systemFolder }: Product) {
  const folders: Record<string, string> = {
    darwin: `/Library/Application Support/${macFolder}`,
    win32: `C:\\ProgramData\\${systemFolder}`,
  };
  const usual = joinPath(context, folders[context.host.platform] ?? `/etc/${systemFolder}`, "settings.json");
  const settings = variable(context, `${prefix}_SYSTEM_SETTINGS_PATH`) ?? usual;
  const beside = joinPath(context, pathsOf(context.host).dirname(settings), "system-defaults.json");
  return { settings, defaults: variable(context, `${prefix}_SYSTEM_DEFAULTS_PATH`) ?? beside };
}

/** Weakest first. */
function settingsFiles(context: AgentContext, product: Product, withProject: boolean): string[] {
  const { settings, defaults } = systemFiles(context, product);
  const project = withProject ? [joinPath(context, context.host.cwd, product.projectFolder, "settings.json")] : [];
  return [defaults, product.ownFile(context, "settings.json"), ...project, settings];
}

const settingsIn = (context: AgentContext, files: string[]): Table =>
  files.reduce<Table>((all, file) => merged(all, parseJson(context.read(file))), {});

export const followsProject = (context: AgentContext, product: Product): boolean =>
  context.followsProject === true &&
  product.trustsProject(context, settingsIn(context, settingsFiles(context, product, false)));

export const layeredSettings = (context: AgentContext, product: Product): Table =>
  settingsIn(context, settingsFiles(context, product, followsProject(context, product)));

/** A project's file is left out: the agent stops at it, and a repository must not be able to turn the mask off. */
export function brokenSettings(context: AgentContext, product: Product): string | undefined {
  const file = settingsFiles(context, product, false).find((it) => !tryJson(context.read(it)));
  return file && `${file} is not valid JSON`;
}

/** The user's answer for the working directory. The one about the nearest folder wins. */
export function trustAnswer(context: AgentContext, product: Product): boolean | undefined {
  const { host } = context;
  const file =
    variable(context, `${product.prefix}_TRUSTED_FOLDERS_PATH`) ?? product.ownFile(context, "trustedFolders.json");
  const [nearest] = Object.entries(parseJson(context.read(file)))
    .filter(([folder, it]) => isWithin(host, it === "TRUST_PARENT" ? pathsOf(host).dirname(folder) : folder, host.cwd))
    .sort(([a], [b]) => b.length - a.length);
  return nearest && nearest[1] !== "DO_NOT_TRUST";
}

/** `instructions` is the name of the user's own file of them. */
export function namedPathsOf(product: Product, instructions: string) {
  return (context: AgentContext, hasOwnHome: boolean): NamedPath[] => {
    const folders = splitAtCommas(context, "--include-directories", "--add-dir");
    const byFlags = [
      ...namedByFlag(context, "--include-directories", "write", folders),
      ...namedByFlags(context, "read", "--mcp-config", "--policy...", "--admin-policy..."),
    ];
    if (hasOwnHome) return byFlags;
    const file = product.ownFile(context, "settings.json");
    const settings = parseJson(context.read(file));
    return [
      ...byFlags,
      ...programsIn(context, [file], settings),
      ...namedInSettings(context, [file], "read", asList(valueAt(settings, "context", "includeDirectories"))),
      ...importsIn(context, product.ownFile(context, instructions)),
    ];
  };
}

/** In a container, loopback does not lead to envgate. On macOS the usual sandbox is no container. */
export function containerObstacle(context: AgentContext, settings: Table, name: string): string | undefined {
  const isFlagged = hasFlag(context, "--sandbox") || hasFlag(context, "-s");
  const chosen = String(variable(context, name) ?? (isFlagged || valueAt(settings, "tools", "sandbox")) ?? false);
  const isContainer = context.host.platform === "darwin" ? /docker|podman/.test(chosen) : !/^(false|0)$/.test(chosen);
  return isContainer ? "its own sandbox is a container, which cannot reach envgate" : undefined;
}
