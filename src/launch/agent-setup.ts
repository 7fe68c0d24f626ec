// Has the agent's own code set it up for what the protections need, and applies the result.
import type { AgentContext, AgentSetup } from "../agents/agent";
import type { BriefRecipe, BriefSetup } from "../agents/brief";
import { maintenanceCommand, versionOrHelpCommand } from "../agents/shared/maintenance";
import { joinPath } from "../agents/shared/user-files";
import type { EnvBuilder } from "../policy/env-builder";
import { mustStayOut } from "../policy/reloads";
import { agentContext, type LaunchFacts } from "../protections/facts";
import type { Draft } from "../protections/protection";
import { agentVersion } from "./agent-version";

function applyVariables(builder: EnvBuilder, agentId: string, { env = {} }: AgentSetup): void {
  for (const [name, value] of Object.entries(env)) {
    const granted = builder.decision(name);
    // An agent's own configuration is added to, not withheld, and must still be reported as passed.
    const isAddedTo = granted?.rule === "agent-sign-in" && granted.action === "keep";
    if (isAddedTo) builder.record({ ...granted, action: "set" }, value);
    else builder.override({ name, value, rule: "agent-setup", reason: `it sets ${agentId} up for this launch` });
  }
}

/** `context` has the arguments, and `setup` the variables, that the agent's own set-up gave it. */
function setUpBrief(
  recipe: BriefRecipe | undefined,
  context: AgentContext,
  { agent, env }: Draft,
  setup: AgentSetup,
): BriefSetup {
  const childValue = (name: string): string | undefined => setup.env?.[name] ?? env.value(name);
  const result = agent.brief && recipe?.setUp(context, { ...agent.brief, home: agent.home, childValue });
  // A string is an obstacle. The brief's plan has reported it, and then asks for no brief.
  return typeof result === "object" ? result : {};
}

function bothRewrites(first: AgentSetup["rewrite"], second: AgentSetup["rewrite"]): AgentSetup["rewrite"] {
  if (!first || !second) return first ?? second;
  return (message) => [first(message), second(message)].includes(true);
}

/** `filterWarnings` says so if the flags that the filter depends on could not be added. */
export function setUpAgent(builder: EnvBuilder, facts: LaunchFacts, draft: Draft) {
  const { command, recognition } = facts;
  if (!recognition) return { command, filterWarnings: [] };
  const { agent, launcher, args } = recognition;
  const context = agentContext(facts);
  const childGets = (name: string): boolean => Boolean(builder.value(name));
  const { launchFilesDir } = draft;
  const { isConfined } = facts.profile.traits;
  const withheld = builder.decisions().flatMap((it) => (mustStayOut(it) && !childGets(it.name) ? it.name : []));
  const childValue = (name: string): string | undefined => builder.value(name);
  const canUpdate = !facts.isCacheReadOnly && !maintenanceCommand(command) && !versionOrHelpCommand(command);
  const allowedEnvFile = canUpdate ? joinPath(context, launchFilesDir, "allowed-env.sh") : undefined;
  const ofLaunch = { launchFilesDir, allowedEnvFile, childGets, childValue, withheld, isConfined, list: facts.list };
  const setup = agent.setUp?.(context, { ...draft.agent, ...ofLaunch, takesFlags: launcher !== undefined }) ?? {};
  const setUpArgs = args.toSpliced(setup.argsAt ?? 0, 0, ...(setup.args ?? []));
  const brief = setUpBrief(agent.brief, { ...context, args: setUpArgs }, draft, setup);
  applyVariables(builder, agent.id, { env: { ...setup.env, ...brief.env } });

  const { warnings, commandEnvFile, unsetInShell } = setup;
  const files = [...(setup.files ?? []), ...(brief.files ?? [])];
  const rewrite = bothRewrites(setup.rewrite, brief.rewrite);
  const flags = agent.filterFlags?.(context, () => agentVersion(facts, recognition)) ?? [];
  if (launcher) {
    const allArgs = setUpArgs.toSpliced(brief.argsAt ?? 0, brief.replacedArgs ?? 0, ...(brief.args ?? []));
    return {
      command: [...launcher, ...flags, ...allArgs],
      files,
      rewrite,
      commandEnvFile,
      unsetInShell,
      warnings,
      filterWarnings: [],
    };
  }
  const warning = `cannot hand ${flags.join(" ")} to ${agent.id} here. Add it, or withheld names can return.`;
  return { command, files, rewrite, commandEnvFile, warnings, filterWarnings: flags.length > 0 ? [warning] : [] };
}
