// The credential files that variables point at, and whether the command is meant to have each.
import { sameName } from "../../base/host";
import { credentialFilesNamedBy, type NamedCredentialFile } from "../../system/named-credential-files";
import { agentContext, type LaunchFacts } from "../facts";
import { passedNames } from "./project/passed-keys";

export interface NamedFile extends NamedCredentialFile {
  /** The user passes a variable that points at it by name, or the agent signs in with one. */
  readonly isGranted: boolean;
}

const AWS_SIGN_IN_FILES = ["AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"];

function signInVariables(facts: LaunchFacts): string[] {
  const agent = facts.recognition?.agent;
  if (!agent || facts.profile.agent_key === "drop") return [];
  const context = agentContext(facts, false);
  const names = agent.signIn(context);
  const usesVertex = agent.id === "gemini" && agent.usesCloud?.(context);
  return [
    ...names,
    ...(names.includes("AWS_ACCESS_KEY_ID") ? [...AWS_SIGN_IN_FILES, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"] : []),
    ...(usesVertex ? ["GOOGLE_APPLICATION_CREDENTIALS"] : []),
  ].filter((name) => !facts.profile.drop.includes(name));
}

/** Only inherited variables count: an agent may have written what `init_script` exports. */
export function namedFilesOf(facts: LaunchFacts): NamedFile[] {
  const { host, profile } = facts;
  const files = credentialFilesNamedBy(host.env, host.cwd);
  if (files.length === 0) return [];
  const names = [...passedNames(profile), ...signInVariables(facts)];
  const granted = files.filter(({ variable }) => names.some((name) => sameName(host, name, variable)));
  return files.map((file) => ({ ...file, isGranted: granted.some(({ path }) => path === file.path) }));
}
