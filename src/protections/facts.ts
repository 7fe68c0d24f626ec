// Everything that a plan depends on. It is gathered once, so that planning twice gives the same answer.
import type { AgentContext, Recognition } from "../agents/agent";
import { maintenanceCommand, versionOrHelpCommand } from "../agents/shared/maintenance";
import { type Host, isWithin } from "../base/host";
import { type ProfileContext, settingsEnv } from "../policy/environment";
import { hasOwnHome, type Profile } from "../policy/profile";

/** The boundary that the command will run behind, in terms that name no sandbox program. */
export interface Confinement {
  /** The project's real path. */
  readonly project: string;
  /** Takes a path that holds no link. */
  canRead(realPath: string): boolean;
  /** Whether the command could change what this path is, or where it leads. */
  canChange(path: string): boolean;
}

/** `Own` are the settings of the protection that is looking at them. */
export interface LaunchFacts<Own = unknown> extends ProfileContext {
  readonly profile: Profile<Own>;
  readonly command: readonly string[];
  readonly recognition: Recognition | undefined;
  /** envgate was started by an agent, and so hands on only what it received. */
  readonly isInsideAgent: boolean;
  /** The root of the git repository that holds the working directory. */
  readonly repository: string | undefined;
  /** envgate's own folders, and the user's configuration file. */
  readonly places: Readonly<Record<"cache" | "state" | "config" | "configFile", string>>;
  /** No launch's files can be written, as in a container with a read-only home. */
  readonly isCacheReadOnly?: boolean;
  /** How to start envgate's hook and MCP helper. */
  readonly self: { readonly node: string; readonly dist: string };
  /** Undefined if none was asked for, or if it cannot be had. */
  readonly confinement?: Confinement;
  readonly read: AgentContext["read"];
  /** A folder's entries, or undefined if it is not a folder. Fixed for the launch, as `read` is. */
  readonly list: (path: string) => readonly string[] | undefined;
  readonly sha256: AgentContext["sha256"];
}

export function agentContext(
  facts: LaunchFacts,
  // A confined agent can edit what the script sources, so the exports must not choose a key or an upstream.
  trustExports = !facts.profile.traits.isConfined,
): AgentContext {
  const env = settingsEnv(trustExports ? facts : { ...facts, exports: undefined });
  const { profile, read, list, sha256, isCacheReadOnly } = facts;
  const { isConfined, hasAllowlist } = profile.traits;
  const followsProject = !(isConfined || hasAllowlist || hasOwnHome(profile) || profile.agent_key === "broker");
  const isAgentWritable = (path: string): boolean =>
    facts.confinement?.canChange(path) ?? (isConfined && isWithin(facts.host, facts.repository ?? facts.root, path));
  const args = facts.recognition?.args ?? [];
  return { host: { ...facts.host, env }, args, read, list, sha256, followsProject, isCacheReadOnly, isAgentWritable };
}

/** The host as the command will see it. A command is looked for on its own PATH, not envgate's. */
export const childHost = (host: Host, env: Readonly<Record<string, string>>): Host => ({
  ...host,
  env: new Map(Object.entries(env)),
});

/** `explain` and `doctor` can be asked about a profile alone. */
export const hasCommand = ({ command, recognition }: LaunchFacts): boolean =>
  command.length > 0 || recognition !== undefined;

/** By default only a known agent is masked, and only when it may talk to its model. */
export function wantsMask(facts: LaunchFacts): boolean {
  const { profile, recognition, command } = facts;
  if (profile.traits.isMaskAskedFor || !hasCommand(facts)) return profile.traits.isMasked;
  return (
    profile.traits.isMasked &&
    recognition !== undefined &&
    !maintenanceCommand(command) &&
    !versionOrHelpCommand(command) &&
    !recognition.agent.brief?.startsNoSession?.(agentContext(facts))
  );
}
