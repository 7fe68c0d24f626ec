// The credential files that variables point at, and whether the command is meant to have each.
import { sameName } from "../../base/host";
import { type VariableFile, variableFiles } from "../../credentials/variable-files";
import { agentContext, type LaunchFacts } from "../facts";
import { passedNames } from "./project/passed-keys";

export interface NamedFile extends VariableFile {
  /** The user passes a variable that points at it by name, or the agent signs in with one. */
  readonly isGranted: boolean;
}

function signInVariables(facts: LaunchFacts): string[] {
  const agent = facts.recognition?.agent;
  if (!agent || facts.profile.agent_key === "drop") return [];
  const context = agentContext(facts, false);
  const names = [...agent.signIn(context), ...(agent.signInFileVariables?.(context) ?? [])];
  return names.filter((name) => !facts.profile.drop.includes(name));
}

/** Only inherited variables count: an agent may have written what `init_script` exports. */
export function namedFilesOf(facts: LaunchFacts): NamedFile[] {
  const { host, profile } = facts;
  const files = variableFiles(host);
  if (files.length === 0) return [];
  const names = [...passedNames(profile), ...signInVariables(facts)];
  const granted = files.filter(({ variable }) => names.some((name) => sameName(host, name, variable)));
  return files.map((file) => ({ ...file, isGranted: granted.some(({ path }) => path === file.path) }));
}
