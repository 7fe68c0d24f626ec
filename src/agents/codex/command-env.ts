// The variables of Codex's commands. They get what the user allows later, and neither withheld ones that something sets
// again nor those of envgate's proxy.
import { asList, asTable, asText, merged, type Table } from "../../base/data";
import { ancestors } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import { shellWord, type TomlValue } from "../../base/quote";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { joinPath, variable } from "../shared/user-files";
import { codexFile, codexLayers } from "./config";
import { sharedServerUse } from "./daemon";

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

/** With a snapshot, Codex starts one shell that loads it, and that one starts the command's own. */
const LOADS_SNAPSHOT = "*/shell_snapshots/*exec*";

const ifReadable = (word: string): string => `if [ -r ${word} ]; then . ${word}; fi`;

interface StartUp {
  /** BASH_ENV and ZDOTDIR, as the commands would get them without envgate. */
  readonly usual: Readonly<Record<string, string | undefined>>;
  /** What the shell would have read in place of envgate's file. */
  readonly usersLines: readonly string[];
  readonly ownLines: readonly string[];
}

/** It acts once, in the command's own shell, so a script that the command starts keeps what it is given. */
function startUpFile(path: string, commandVariable: string, { usual, usersLines, ownLines }: StartUp): PlannedFile {
  const restored = Object.entries(usual).map(([name, value]) =>
    value ? `${name}=${shellWord(value)}` : `unset ${name}`,
  );
  const lines = [
    `case \${${commandVariable}-} in ${LOADS_SNAPSHOT}) return ;; esac`,
    ...restored,
    ...usersLines,
    ...ownLines,
  ];
  return { path, content: () => `${lines.join("\n")}\n` };
}

export function commandEnv(
  context: AgentContext,
  integrations: Integrations,
): { overrides: Overrides; setup: AgentSetup } {
  const { withheld, agentOnlyVariables = [], launchFilesDir, childGets, home, isConfined, takesFlags } = integrations;
  const policy = codexLayers(context).reduceRight<Table>((all, layer) => merged(all, asTable(layer[POLICY])), {});
  const own = asTable(policy.set);
  const isPlain = home === undefined && !isConfined;
  // A variable in Codex's own settings is meant for its commands.
  const names = isPlain ? withheld.filter((name) => /^[A-Za-z_]\w*$/.test(name) && !(name in own)) : [];
  const hasShims = /mise[\\/]shims/.test(variable(context, "PATH") ?? "");
  const overrides = exclusions(context, policy, [...(hasShims ? names : []), ...agentOnlyVariables]);
  const unsets = isSetByBash(context, names);
  // A shared server would keep these settings after the launch's files are gone.
  const isOwnShell = takesFlags && context.host.platform !== "win32" && !sharedServerUse(context);
  const commandEnvFile = isOwnShell ? integrations.allowedEnvFile : undefined;
  if (context.isCacheReadOnly || (!unsets && !commandEnvFile)) return { overrides, setup: {} };

  const usualValue = (name: string): string | undefined =>
    asText(own[name]) ?? (childGets(name) ? variable(context, name) : undefined);
  const usual = { BASH_ENV: usualValue("BASH_ENV"), ZDOTDIR: usualValue("ZDOTDIR") };
  const ownLines = [
    ...(unsets ? [`unset ${names.join(" ")}`] : []),
    ...(commandEnvFile ? [ifReadable(shellWord(commandEnvFile))] : []),
  ];
  // Codex's snapshot of the start-up files beats its policy. Without one, bash must read .bashrc by itself.
  const forBash = usual.BASH_ENV ?? (unsets ? joinPath(context, context.host.home, ".bashrc") : undefined);
  const bashLines = forBash ? [`${ifReadable(shellWord(forBash))} >/dev/null 2>&1`] : [];
  const bashFile = joinPath(context, launchFilesDir, "command-env.sh");
  const zshLines = [ifReadable(`"\${ZDOTDIR:-$HOME}/.zshenv"`)];
  const zshFile = joinPath(context, launchFilesDir, ".zshenv");
  return {
    overrides: {
      ...overrides,
      ...(unsets && { "features.shell_snapshot": false }),
      [`${POLICY}.set.BASH_ENV`]: bashFile,
      // In Codex's sandbox a first-level bash takes itself for a remote shell, and then skips BASH_ENV.
      [`${POLICY}.set.SHLVL`]: "2",
      [`${POLICY}.set.ZDOTDIR`]: launchFilesDir,
    },
    setup: {
      files: [
        startUpFile(bashFile, "BASH_EXECUTION_STRING", { usual, usersLines: bashLines, ownLines }),
        startUpFile(zshFile, "ZSH_EXECUTION_STRING", { usual, usersLines: zshLines, ownLines }),
      ],
      commandEnvFile,
      unsetInShell: unsets ? names : [],
    },
  };
}
