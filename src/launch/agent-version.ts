// An agent's version, from its npm package or its real path. Asking it would run it outside the sandbox.
import type { Recognition } from "../agents/agent";
import { asText, parseJson } from "../base/data";
import { ancestors, getVariable, pathsOf } from "../base/host";
import { agentContext, type LaunchFacts } from "../protections/facts";

/** Where packages lie, seen from their command's folder: a global install, a project's, and a global one on Windows. */
const PACKAGE_FOLDERS = ["../lib/node_modules", "..", "node_modules"];

function folderOf(facts: LaunchFacts, program: string): string | undefined {
  const { host } = agentContext(facts, true);
  const { basename, delimiter, dirname, resolve } = pathsOf(host);
  if (basename(program) !== program) return dirname(resolve(host.cwd, program));
  const folders = (getVariable(host, "PATH") ?? "").split(delimiter).map((folder) => resolve(host.cwd, folder));
  return folders.find((folder) => facts.list(folder)?.includes(program));
}

export function agentVersion(
  facts: LaunchFacts,
  { agent, launcher = [], realPath = "" }: Recognition,
): string | undefined {
  const { join } = pathsOf(facts.host);
  const versionIn = (folders: string[]): string | undefined =>
    folders
      .flatMap((folder) => agent.packages.map((name) => join(folder, name, "package.json")))
      .map((file) => asText(parseJson(facts.read(file)).version))
      .find(Boolean);

  for (const name of agent.packages) {
    const pinned = launcher.find((word) => word.includes(`${name}@`));
    if (pinned) return pinned.split("@").at(-1);
    // A runner such as npx prefers the project's copy.
    if (launcher.includes(name))
      return versionIn(ancestors(facts.host, facts.host.cwd).map((folder) => join(folder, "node_modules")));
  }
  const inPath = agent.versionInPath?.exec(realPath)?.[1];
  if (inPath) return inPath;
  const folder = folderOf(facts, launcher.at(-1) ?? "");
  return folder && versionIn(PACKAGE_FOLDERS.map((packages) => join(folder, packages)));
}
