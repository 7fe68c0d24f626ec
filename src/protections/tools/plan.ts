import { UserError } from "../../base/errors";
import { pathsOf } from "../../base/host";
import type { Secret } from "../../base/secret";
import { profileFolder } from "../../config/locations";
import { PENDING } from "../../policy/environment";
import { hasOwnHome } from "../../policy/profile";
import type { Rating } from "../../report/explain";
import type { Contribution } from "../contribution";
import { hasCommand, type LaunchFacts } from "../facts";
import type { PlanInput } from "../protection";
import { BROWSER_TOOLS } from "./browser/tool-list";
import { CAPABILITY } from "./capability";
import type { ToolsSettings } from "./settings";

export const BROWSER = "browser";

export interface PlannedTool {
  readonly name: string;
  readonly allow: readonly string[];
  /** Names only. */
  readonly secrets: readonly string[];
}

export interface ToolsPlan {
  readonly tools: readonly PlannedTool[];
  readonly browser?: { readonly profile: string; readonly downloads: string };
  /** Why the agent cannot be given the tools. */
  readonly obstacle?: string;
  readonly isGateNeeded?: boolean;
}

export interface RunningGate {
  readonly socket: string;
  readonly capability: Secret;
}

/** Inside an agent, envgate resolves no secret and opens no sign-in. */
function usableSettings({
  profile,
  isInsideAgent,
}: LaunchFacts<ToolsSettings>): ToolsSettings & { warnings: string[] } {
  const { tools, browser } = profile;
  if (!isInsideAgent) return { tools, browser, warnings: [] };
  const entries = Object.entries(tools);
  const usable = entries.filter(([, { secrets = {} }]) => Object.keys(secrets).length === 0);
  const leftOut = entries.filter((entry) => !usable.includes(entry)).map(([name]) => `tools.${name}`);
  const warnings: string[] = [];
  if (leftOut.length > 0) warnings.push(`inside an agent no secrets are resolved, so not ${leftOut.join(", ")}.`);
  if (browser.enabled) warnings.push("inside an agent there is no browser, since it holds your sign-ins.");
  return { tools: Object.fromEntries(usable), browser: { ...browser, enabled: false }, warnings };
}

function settingErrors(profileName: string, { tools, browser }: ToolsSettings): UserError[] {
  const errors: UserError[] = [];
  for (const [name, { command, allow = [] }] of Object.entries(tools)) {
    const where = `profile ${profileName}: tools.${name}`;
    if (!command) errors.push(new UserError(`${where} has no command.`, 'Add command = ["program", "argument"].'));
    if (allow.length === 0) errors.push(new UserError(`${where} allows no tool.`, 'Name them in allow; ["*"] is all.'));
    if (name === BROWSER && browser.enabled)
      errors.push(new UserError(`${where} has the browser's name.`, "Rename it."));
  }
  return errors;
}

function obstacleTo({ profile, recognition }: LaunchFacts): string | undefined {
  if (!recognition) return "this command is not an agent";
  const { mcp, id } = recognition.agent;
  if (!mcp) return `envgate does not know how to give ${id} a server for one launch`;
  if (mcp.through === "flags" && !recognition.launcher) return "its flags cannot be handed to this command";
  if (mcp.through === "home" && !hasOwnHome(profile))
    return `${id} takes servers only from its home; add --home persistent`;
  return undefined;
}

function ownPlan(facts: LaunchFacts, settings: ToolsSettings): ToolsPlan {
  const { host, places, profile } = facts;
  const tools: PlannedTool[] = Object.entries(settings.tools).map(([name, { allow = [], secrets = {} }]) => ({
    name,
    allow,
    secrets: Object.keys(secrets),
  }));
  if (settings.browser.enabled) tools.push({ name: BROWSER, allow: BROWSER_TOOLS, secrets: [] });
  if (tools.length === 0) return { tools };

  const obstacle = hasCommand(facts) ? obstacleTo(facts) : undefined;
  if (obstacle) return { tools, obstacle };
  const { join } = pathsOf(host);
  const folder = profileFolder(host, places.state, profile.name);
  const browser = { profile: join(folder, "browser"), downloads: join(folder, "downloads") };
  return { tools, browser: settings.browser.enabled ? browser : undefined, isGateNeeded: hasCommand(facts) };
}

function setupWarnings({ recognition }: LaunchFacts, { tools, obstacle, isGateNeeded }: ToolsPlan): string[] {
  if (obstacle) return [`cannot set up ${tools.map(({ name }) => name).join(", ")}: ${obstacle}.`];
  const agent = recognition?.agent;
  const isUntested = isGateNeeded && agent?.mcp?.isUntested;
  return isUntested ? [`tool servers follow ${agent.id}'s documentation, and are untested.`] : [];
}

function rate({ host, profile: { traits } }: LaunchFacts, { tools, obstacle }: ToolsPlan): Rating {
  const id = "tools";
  if (tools.length === 0 || obstacle)
    return { id, strength: "off", reason: obstacle ?? "no tool server can run inside an agent" };
  if (traits.isConfined)
    return { id, strength: "enforced", reason: "the servers and their secrets are outside the sandbox" };
  const place = host.platform === "linux" ? "/proc" : "their processes";
  return { id, strength: "advisory", reason: `it is not given their secrets, but can read them from ${place}` };
}

function reportRow({ name, allow, secrets }: PlannedTool): string[] {
  const held = secrets.length > 0 ? `; holds ${secrets.join(", ")}` : "";
  return [name, `allows ${allow.join(", ")}${held}`];
}

export function planTools({ facts, running }: PlanInput<ToolsSettings, RunningGate>): Contribution<ToolsPlan> {
  const { host, profile, self } = facts;
  const settings = usableSettings(facts);
  const plan = ownPlan(facts, settings);
  const commands = Object.values(settings.tools).flatMap(({ command = [] }) => command);
  const contribution: Contribution<ToolsPlan> = {
    plan,
    ratings: [rate(facts, plan)],
    access: {
      read: [running?.socket, plan.browser?.downloads].filter((path) => path !== undefined),
      runsOutside: settings.browser.enabled ? [...commands, settings.browser.path] : commands,
    },
    warnings: [...settings.warnings, ...setupWarnings(facts, plan)],
    refusals: settingErrors(profile.name, settings),
    json: { tools: plan.tools },
    sections: [{ heading: "Tool servers", rows: () => plan.tools.map(reportRow) }],
  };
  if (!plan.isGateNeeded) return contribution;

  const helper = pathsOf(host).join(self.dist, "mcp.cjs");
  const servers = plan.tools.map(({ name }) => ({
    name,
    command: self.node,
    args: [helper, running?.socket ?? PENDING, name],
    variable: CAPABILITY,
  }));
  const value = running?.capability.reveal() ?? PENDING;
  return {
    ...contribution,
    agent: { servers },
    env: [{ name: CAPABILITY, value, rule: "launch-marker", reason: "it opens this launch's tools" }],
  };
}
