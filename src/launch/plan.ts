import type { AgentContext, AgentSetup } from "../agents/agent";
import { UserError } from "../base/errors";
import { getVariable, pathsOf, sameName } from "../base/host";
import type { PlannedFile } from "../base/planned-file";
import type { Decision } from "../policy/decision";
import type { ChildEnv, EnvBuilder } from "../policy/env-builder";
import { buildEnv, type ProfileContext, settingsEnv } from "../policy/environment";
import { BUILT_IN } from "../policy/profile";
import { blockReloads } from "../policy/reloads";
import { RuleEngine } from "../policy/rule-engine";
import { warningsFor } from "../policy/warnings";
import { type Diagnostics, type LaunchFacts, launchFolder, type Resources } from "../protections/facts";
import { type HomePlan, planHome } from "../protections/home/plan";
import { type BrokerPlan, planBroker } from "../protections/proxy/broker/plan";
import { type Mount, planSandbox } from "../protections/sandbox/plan";
import { planScan, type ScanPlan } from "../protections/scan/plan";
import { planTools, type ToolsPlan } from "../protections/tools/plan";
import { type Protection, protectionsOf } from "./ratings";

export interface LaunchPlan {
  readonly command: readonly string[];
  readonly env: ChildEnv;
  readonly decisions: readonly Decision[];
  readonly broker: BrokerPlan | undefined;
  readonly home: HomePlan | undefined;
  readonly scan: ScanPlan;
  readonly tools: ToolsPlan;
  /** Undefined without the sandbox. */
  readonly mounts: readonly Mount[] | undefined;
  readonly files: readonly PlannedFile[];
  readonly rewrite: AgentSetup["rewrite"];
  readonly protections: readonly Protection[];
  readonly warnings: readonly string[];
  /** Why `run` would launch nothing. */
  readonly refusals: readonly UserError[];
}

export function agentContext(
  facts: ProfileContext & Pick<LaunchFacts, "recognition" | "read" | "sha256">,
  // In the sandbox the agent can edit what the script sources, so its exports must not choose a key or an upstream.
  trustExports = !facts.profile.sandbox.enabled,
): AgentContext {
  const env = settingsEnv(trustExports ? facts : { ...facts, exports: undefined });
  return { host: { ...facts.host, env }, args: facts.recognition?.args ?? [], read: facts.read, sha256: facts.sha256 };
}

export function ruleEngineFor(facts: LaunchFacts): RuleEngine {
  const agent = facts.recognition?.agent;
  const recipient = agent && { id: agent.id, settings: agent.settings, signIn: agent.signIn(agentContext(facts)) };
  return new RuleEngine(facts.host, facts.profile, recipient);
}

function markLaunch(builder: EnvBuilder, { host, recognition }: LaunchFacts, { launchId }: Resources): void {
  const mark = (name: string, value: string | undefined, reason: string): void => {
    if (value) builder.override(name, value, { rule: "launch-marker", reason, source: BUILT_IN });
  };
  mark("ENVGATE_LAUNCH", launchId, "it identifies this launch");
  mark(
    "ENVGATE_AGENT",
    recognition?.agent.id ?? getVariable(host, "ENVGATE_AGENT"),
    "it marks what runs inside an agent",
  );
}

function overruledFlags({ host, profile }: LaunchFacts): UserError[] {
  return profile.pass.flatMap((name) => {
    const dropped = profile.drop.find((other) => sameName(host, other, name));
    if (dropped === undefined || /[*?]/.test(name) || profile.sources.get(`pass.${name}`) !== "--pass") return [];
    const where = profile.sources.get(`drop.${dropped}`);
    return new UserError(`--pass ${name} is overruled by ${where}.`, "Take the name out of drop, or leave out --pass.");
  });
}

function applySetup(builder: EnvBuilder, { recognition }: LaunchFacts, setup: AgentSetup): void {
  const why = { rule: "agent-setup", reason: `it sets ${recognition?.agent.id} up for this launch`, source: BUILT_IN };
  for (const [name, value] of Object.entries(setup.env ?? {})) {
    const granted = builder.decision(name);
    // An agent's own configuration is added to, not withheld, and must still be reported as passed.
    const isAddedTo = granted?.rule === "agent-sign-in" && granted.action === "keep";
    if (isAddedTo) builder.record({ ...granted, action: "set" }, value);
    else builder.override(name, value, why);
  }
}

function commandFor(
  { command, recognition }: LaunchFacts,
  flags: readonly string[],
  setup: AgentSetup,
): readonly string[] {
  if (!recognition?.launcher) return command;
  return [
    ...recognition.launcher,
    ...flags,
    ...recognition.args.toSpliced(setup.argsAt ?? 0, 0, ...(setup.args ?? [])),
  ];
}

/** The one function that decides what a child receives. */
export function planLaunch(facts: LaunchFacts, resources: Resources): LaunchPlan {
  const { host, recognition, lookalike } = facts;
  const agent = recognition?.agent;
  const context = agentContext(facts);
  const said: Diagnostics = { warnings: [...facts.warnings], refusals: [...facts.refusals, ...overruledFlags(facts)] };

  const judge = ruleEngineFor(facts);
  const builder = buildEnv(judge, facts, resources.secrets);
  const broker = planBroker(builder, facts, context, resources.broker, said);
  const home = planHome(builder, facts, resources, said);
  const gets = (name: string): boolean => Boolean(builder.value(name));
  const scan = planScan(facts, agentContext(facts, true), resources, said);
  const tools = planTools(builder, facts, resources, said);
  const launchFilesDir = pathsOf(host).join(launchFolder(facts, resources), "kit");
  const setup =
    agent?.setUp?.(context, {
      home: home?.path,
      keys: broker?.keys ?? [],
      launchFilesDir,
      hook: scan.hook,
      servers: tools.servers,
      gets,
    }) ?? {};
  applySetup(builder, facts, setup);
  const sandbox = planSandbox(builder, facts, resources, home, tools.browser?.downloads);
  markLaunch(builder, facts, resources);

  const reloadWarnings = blockReloads(builder, judge, facts.reloaded);
  const flags = agent?.filterFlags?.(context) ?? [];
  if (flags.length > 0 && !recognition?.launcher) {
    reloadWarnings.push(`cannot hand ${flags.join(" ")} to ${agent?.id} here. Add it, or withheld names can return.`);
  }
  if (lookalike)
    said.warnings.push(`this looks like ${lookalike} but gets no agent's key. If it is, add --agent ${lookalike}.`);
  const decisions = builder.decisions();
  return {
    command: commandFor(facts, flags, setup),
    env: builder.toEnv(),
    decisions,
    broker,
    home,
    scan,
    tools,
    mounts: sandbox?.mounts,
    files: [...(home?.files ?? []), ...(setup.files ?? []), ...(sandbox?.files ?? [])],
    rewrite: setup.rewrite,
    protections: protectionsOf(facts, { hasOpenRoads: reloadWarnings.length > 0, broker, scan, tools }),
    warnings: [...said.warnings, ...reloadWarnings, ...warningsFor(decisions, builder, facts)],
    refusals: said.refusals,
  };
}
