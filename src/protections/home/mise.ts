// The user's choice of versions, and their trust in this project, without which mise's shims refuse to run.
import { parse, stringify } from "smol-toml";
import { orUndefined } from "../../base/errors";
import { ancestors, pathsOf } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import { configuredFolder } from "../../system/version-managers";
import type { LaunchFacts } from "../facts";

/** What finds an installed tool. Other options, such as `install_env` and `url`, can hold credentials. */
const MISE_TOOL_OPTIONS = ["version", "os", "bin", "bin_path", "exe"];

function withoutInstallOptions(tool: unknown): unknown {
  if (Array.isArray(tool)) return tool.map(withoutInstallOptions);
  if (typeof tool !== "object" || tool === null) return tool;
  return Object.fromEntries(Object.entries(tool).filter(([option]) => MISE_TOOL_OPTIONS.includes(option)));
}

/** Only the versions: mise's file can hold credentials and tasks too. */
function miseTools(text: string | undefined): [string, unknown][] {
  const tools = orUndefined(() => parse(text ?? "").tools) ?? {};
  return Object.entries(tools).map(([name, tool]) => [name, withoutInstallOptions(tool)]);
}

function versionsFile({ host, read, list }: LaunchFacts, home: string): PlannedFile[] {
  const { join } = pathsOf(host);
  const usual = join(configuredFolder(host, "XDG_CONFIG_HOME", "~/.config"), "mise");
  const folder = configuredFolder(host, "MISE_CONFIG_DIR", usual);
  const files = [
    ...(list(join(folder, "conf.d")) ?? []).toSorted().map((name) => join(folder, "conf.d", name)),
    configuredFolder(host, "MISE_GLOBAL_CONFIG_FILE", join(folder, "config.toml")),
    ...[".config/mise.toml", "mise.toml", ".mise.toml"].map((name) => join(host.home, name)),
  ];
  const tools = files.flatMap((path) => miseTools(read(path)));
  if (tools.length === 0) return [];
  const path = join(home, ".config/mise/conf.d/envgate.toml");
  return [{ path, content: () => stringify({ tools: Object.fromEntries(tools) }) }];
}

/** mise records trust in a file's name alone, which holds the start of the folder's name and a hash of its path. */
function trustFiles({ host, list }: LaunchFacts, home: string): PlannedFile[] {
  const { join, basename } = pathsOf(host);
  const usual = join(configuredFolder(host, "XDG_STATE_HOME", "~/.local/state"), "mise");
  const trusted = list(join(configuredFolder(host, "MISE_STATE_DIR", usual), "trusted-configs")) ?? [];
  const folderNames = ancestors(host, host.cwd).map((folder) => basename(folder).slice(0, 20));
  return trusted
    .filter((name) => folderNames.some((folder) => folder && name.includes(folder)))
    .map((name) => ({ path: join(home, ".local/state/mise/trusted-configs", name), content: () => "" }));
}

export const miseFiles = (facts: LaunchFacts, home: string): PlannedFile[] => [
  ...versionsFile(facts, home),
  ...trustFiles(facts, home),
];
