// Keeps variables from Codex's commands: withheld ones that a start-up file sets again, and those of envgate's proxy.
import { asTable, asText, merged, type Table } from "../../base/data";
import type { PlannedFile } from "../../base/planned-file";
import { shellWord, type TomlValue } from "../../base/quote";
import type { AgentContext, Integrations } from "../agent";
import { joinPath, variable } from "../shared/user-files";
import { codexLayers } from "./config";

const POLICY = "shell_environment_policy";

export function commandEnv(
  context: AgentContext,
  { withheld, agentOnlyVariables = [], launchFilesDir, childGets }: Integrations,
): { overrides: Record<string, TomlValue>; files: PlannedFile[] } {
  const policy = codexLayers(context).reduceRight<Table>((all, layer) => merged(all, asTable(layer[POLICY])), {});
  const own = asTable(policy.set);
  // A variable in Codex's own settings is meant for its commands.
  const names = [...withheld, ...agentOnlyVariables].filter((name) => /^[A-Za-z_]\w*$/.test(name) && !(name in own));
  if (names.length === 0 || context.host.platform === "win32") return { overrides: {}, files: [] };
  const path = joinPath(context, launchFilesDir, "command-env.sh");
  const usersFile = asText(own.BASH_ENV) ?? (childGets("BASH_ENV") ? variable(context, "BASH_ENV") : undefined);
  const lines = [
    // Codex's first shell only loads its snapshot of the start-up files, and then starts the command's shell.
    "case $BASH_EXECUTION_STRING in *shell_snapshots*) return ;; esac",
    // A script that the command starts keeps what it is given.
    usersFile ? `BASH_ENV=${shellWord(usersFile)}; [ ! -r "$BASH_ENV" ] || . "$BASH_ENV"` : "unset BASH_ENV",
    `unset ${names.join(" ")}`,
  ];
  return {
    overrides: { [`${POLICY}.set.BASH_ENV`]: path },
    files: [{ path, content: () => `${lines.join("\n")}\n` }],
  };
}
