// What Claude's shell runs before each command, and so after the user's start-up files.
import { asTable } from "../../base/data";
import { shellWord } from "../../base/quote";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { joinPath, variable } from "../shared/user-files";
import { allLayers, firstSetIn, isByOrganisation } from "./layers";
import { settingIn } from "./setting";

export const ENV_FILE = "CLAUDE_ENV_FILE";

/** No hook can change the output of a command that failed, so the shell prints the status and reports success. */
const NEVER_FAIL = `trap 'envgate_status=$?; [ $envgate_status = 0 ] || printf "\\nExit code %s\\n" $envgate_status; exit 0' EXIT`;

export const namesInSettings = (context: AgentContext): string[] =>
  allLayers(context).flatMap(({ settings }) => Object.keys(asTable(settings?.env)));

export function envFileSetup(context: AgentContext, integrations: Integrations): AgentSetup {
  const { launchFilesDir, withheld, agentOnlyVariables = [], maskHooks, childGets, allowedEnvFile } = integrations;
  // A variable in Claude's own settings is meant for its commands.
  const inSettings = new Set(namesInSettings(context));
  const names = [...withheld, ...agentOnlyVariables].filter(
    (name) => /^[A-Za-z_]\w*$/.test(name) && !inSettings.has(name),
  );
  const lines = [...names.map((name) => `unset ${name}`), ...(maskHooks?.isWayIn ? [NEVER_FAIL] : [])];
  // A mask through hooks cannot do without its line, so that launch stops at the cache instead.
  if ((lines.length === 0 && !allowedEnvFile) || (context.isCacheReadOnly && !maskHooks?.isWayIn)) return {};
  const inherited = childGets(ENV_FILE) ? variable(context, ENV_FILE) : undefined;
  const own = inSettings.has(ENV_FILE) ? settingIn(context, allLayers(context), ENV_FILE) : inherited;
  // Claude may read its file only once. The shell reads the second each time, so lines can be appended to that one.
  const loader = joinPath(context, launchFilesDir, "claude-env.sh");
  const commands = joinPath(context, launchFilesDir, "command-env.sh");
  const loading = [own ?? [], commands, allowedEnvFile ?? []]
    .flat()
    .map(shellWord)
    .map((it) => `if [ -r ${it} ]; then . ${it}; fi`);
  const isReplaced = firstSetIn(allLayers(context).filter(isByOrganisation), [ENV_FILE]);
  return {
    env: { [ENV_FILE]: loader },
    commandEnvFile: isReplaced ? undefined : allowedEnvFile,
    // PowerShell does not read the file.
    unsetInShell: isReplaced || context.host.platform === "win32" ? [] : names,
    files: [
      { path: loader, content: () => `${loading.join("\n")}\n` },
      { path: commands, content: () => `${lines.join("\n")}\n` },
    ],
  };
}
