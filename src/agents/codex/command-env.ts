// Keeps variables from Codex's commands: withheld ones that something sets again, and those of envgate's proxy.
import { asList, asTable, asText, merged, type Table } from "../../base/data";
import { ancestors } from "../../base/host";
import { shellWord, type TomlValue } from "../../base/quote";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { joinPath, variable } from "../shared/user-files";
import { codexFile, codexLayers } from "./config";

const POLICY = "shell_environment_policy";
const BASH_FILES = [".bashrc", ".bash_profile", ".bash_login", ".profile", ".bash_aliases"];

type Overrides = Record<string, TomlValue>;

/** Removes what Codex itself has. A flag replaces the list of every file, so it must repeat the one in force. */
function exclusions(context: AgentContext, policy: Table, names: readonly string[]): Overrides {
  const inProject = ancestors(context.host, context.host.cwd)
    .map((folder) => joinPath(context, folder, ".codex", "config.toml"))
    .filter((file) => file !== codexFile(context, "config.toml"));
  if (names.length === 0 || inProject.some((file) => context.read(file)?.includes(POLICY))) return {};
  if (policy.filters)
    return Object.fromEntries(names.map((name) => [`${POLICY}.filters.${name.toUpperCase()}`, "exclude"]));
  return { [`${POLICY}.exclude`]: [...asList(policy.exclude).map(String), ...names] };
}

function isSetByBash(context: AgentContext, names: readonly string[]): boolean {
  const { host, read } = context;
  if (host.platform === "win32" || !(variable(context, "SHELL") ?? "bash").endsWith("bash")) return false;
  const words = new Set(BASH_FILES.flatMap((name) => read(joinPath(context, host.home, name))?.split(/\W+/) ?? []));
  return names.some((name) => words.has(name));
}

export function commandEnv(
  context: AgentContext,
  { withheld, agentOnlyVariables = [], launchFilesDir, childGets, home, isConfined }: Integrations,
): { overrides: Overrides; setup: AgentSetup } {
  const policy = codexLayers(context).reduceRight<Table>((all, layer) => merged(all, asTable(layer[POLICY])), {});
  const own = asTable(policy.set);
  const isPlain = home === undefined && !isConfined;
  // A variable in Codex's own settings is meant for its commands.
  const names = isPlain ? withheld.filter((name) => /^[A-Za-z_]\w*$/.test(name) && !(name in own)) : [];
  const hasShims = /mise[\\/]shims/.test(variable(context, "PATH") ?? "");
  const overrides = exclusions(context, policy, [...(hasShims ? names : []), ...agentOnlyVariables]);
  if (context.isCacheReadOnly || !isSetByBash(context, names)) return { overrides, setup: {} };

  // Codex's snapshot of the start-up files beats its policy. Without one, bash reads this file after them.
  const path = joinPath(context, launchFilesDir, "command-env.sh");
  const usersFile = asText(own.BASH_ENV) ?? (childGets("BASH_ENV") ? variable(context, "BASH_ENV") : undefined);
  const startUp = shellWord(usersFile ?? joinPath(context, context.host.home, ".bashrc"));
  const lines = [
    // A script that the command starts keeps what it is given.
    usersFile ? `BASH_ENV=${startUp}` : "unset BASH_ENV",
    `if [ -r ${startUp} ]; then . ${startUp} >/dev/null 2>&1; fi`,
    `unset ${names.join(" ")}`,
  ];
  return {
    overrides: { ...overrides, "features.shell_snapshot": false, [`${POLICY}.set.BASH_ENV`]: path },
    setup: { files: [{ path, content: () => `${lines.join("\n")}\n` }], unsetInShell: names },
  };
}
