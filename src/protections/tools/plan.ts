import type { GatedServer } from "../../agents/agent";
import { UserError } from "../../base/errors";
import { pathsOf } from "../../base/host";
import type { EnvBuilder } from "../../policy/env-builder";
import { PENDING } from "../../policy/environment";
import { BUILT_IN } from "../../policy/profile";
import type { Diagnostics, LaunchFacts, Resources } from "../facts";
import { profileFolder } from "../home/plan";
import { BROWSER_TOOLS } from "./browser/tool-list";

export const CAPABILITY = "ENVGATE_CAPABILITY";
export const BROWSER = "browser";

export interface PlannedTool {
  readonly name: string;
  readonly allow: readonly string[];
  /** Names only. */
  readonly secrets: readonly string[];
}

export interface ToolsPlan {
  readonly tools: readonly PlannedTool[];
  /** What the agent is told to start. None if it cannot be set up. */
  readonly servers: readonly GatedServer[];
  readonly obstacle?: string;
  readonly browser?: { readonly profile: string; readonly downloads: string };
}

function configuredTools({ profile }: LaunchFacts, said: Diagnostics): PlannedTool[] {
  const tools = Object.entries(profile.tools).map(([name, { command, allow = [], secrets = {} }]) => {
    const where = `profile ${profile.name}: tools.${name}`;
    if (!command)
      said.refusals.push(new UserError(`${where} has no command.`, 'Add command = ["program", "argument"].'));
    if (allow.length === 0)
      said.refusals.push(new UserError(`${where} allows no tool.`, 'Name them in allow; ["*"] is all.'));
    if (name === BROWSER && profile.browser.enabled)
      said.refusals.push(new UserError(`${where} has the browser's name.`, "Rename it."));
    return { name, allow, secrets: Object.keys(secrets) };
  });
  return profile.browser.enabled ? [...tools, { name: BROWSER, allow: BROWSER_TOOLS, secrets: [] }] : tools;
}

function obstacleTo({ profile, recognition }: LaunchFacts): string | undefined {
  if (!recognition) return "this command is not an agent";
  const { mcp, id } = recognition.agent;
  if (!mcp) return `envgate does not know how to give ${id} a server for one launch`;
  if (mcp.through === "flags" && !recognition.launcher) return "its flags cannot be handed to this command";
  if (mcp.through === "home" && profile.home === "real")
    return `${id} takes servers only from its home; add --home persistent`;
  return undefined;
}

export function planTools(builder: EnvBuilder, facts: LaunchFacts, resources: Resources, said: Diagnostics): ToolsPlan {
  const { host, profile, recognition, self } = facts;
  const tools = configuredTools(facts, said);
  if (tools.length === 0) return { tools, servers: [] };
  const { join } = pathsOf(host);
  const kept = profileFolder(facts, profile.name);
  const browser = profile.browser.enabled
    ? { profile: join(kept, "browser"), downloads: join(kept, "downloads") }
    : undefined;
  if (facts.command.length === 0 && !recognition) return { tools, servers: [], browser };

  const obstacle = obstacleTo(facts);
  if (obstacle) {
    said.warnings.push(`cannot set up ${tools.map(({ name }) => name).join(", ")}: ${obstacle}.`);
    return { tools, servers: [], obstacle };
  }
  if (recognition?.agent.mcp?.isUntested)
    said.warnings.push(`tool servers follow ${recognition.agent.id}'s documentation, and are untested.`);
  builder.override(CAPABILITY, resources.capability?.reveal() ?? PENDING, {
    rule: "launch-marker",
    reason: "it opens this launch's tools",
    source: BUILT_IN,
  });
  const args = (name: string): string[] => [join(self.dist, "mcp.cjs"), resources.socket ?? PENDING, name];
  return {
    tools,
    browser,
    servers: tools.map(({ name }) => ({ name, command: self.node, args: args(name), variable: CAPABILITY })),
  };
}
