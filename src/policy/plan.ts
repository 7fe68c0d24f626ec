import type { AgentContext, PlannedFile, Setup } from "./agent";
import { type BrokerPlan, planBroker } from "./broker";
import type { Decision } from "./decision";
import { buildLedger, type Preparation, settingsEnv } from "./environment";
import { UserError } from "./errors";
import { type LaunchFacts, launchFolder, type Provisions, type Said } from "./facts";
import { type HomePlan, planHome } from "./home";
import { getVariable, pathsOf, sameName } from "./host";
import { Judge } from "./judge";
import type { ChildEnv, Ledger } from "./ledger";
import { BUILT_IN } from "./profile";
import { type Protection, protectionsOf } from "./protections";
import { closeReloads } from "./reloads";
import { type Mount, planSandbox } from "./sandbox";
import { planScan, type ScanPlan } from "./scan";
import { planTools, type ToolsPlan } from "./tools";
import { warningsFor } from "./warnings";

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
  readonly rewrite: Setup["rewrite"];
  readonly protections: readonly Protection[];
  readonly warnings: readonly string[];
  /** Why `run` would launch nothing. */
  readonly refusals: readonly UserError[];
}

export function agentContext(
  facts: Preparation & Pick<LaunchFacts, "recognition" | "read" | "sha256">,
  // In the sandbox the agent can edit what the script sources, so its exports must not choose a key or an upstream.
  trustExports = !facts.profile.sandbox.enabled,
): AgentContext {
  const env = settingsEnv(trustExports ? facts : { ...facts, exports: undefined });
  return { host: { ...facts.host, env }, args: facts.recognition?.args ?? [], read: facts.read, sha256: facts.sha256 };
}

export function judgeFor(facts: LaunchFacts): Judge {
  const agent = facts.recognition?.agent;
  const recipient = agent && { id: agent.id, settings: agent.settings, signIn: agent.signIn(agentContext(facts)) };
  return new Judge(facts.host, facts.profile, recipient);
}

function markLaunch(ledger: Ledger, { host, recognition }: LaunchFacts, { launchId }: Provisions): void {
  const mark = (name: string, value: string | undefined, reason: string): void => {
    if (value) ledger.impose(name, value, { rule: "launch-marker", reason, source: BUILT_IN });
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

function applySetup(ledger: Ledger, { recognition }: LaunchFacts, setup: Setup): void {
  const why = { rule: "agent-setup", reason: `it sets ${recognition?.agent.id} up for this launch`, source: BUILT_IN };
  for (const [name, value] of Object.entries(setup.env ?? {})) {
    const granted = ledger.decision(name);
    // An agent's own configuration is added to, not withheld, and must still be reported as passed.
    const isAddedTo = granted?.rule === "agent-sign-in" && granted.action === "keep";
    if (isAddedTo) ledger.record({ ...granted, action: "set" }, value);
    else ledger.impose(name, value, why);
  }
}

function commandFor({ command, recognition }: LaunchFacts, flags: readonly string[], setup: Setup): readonly string[] {
  if (!recognition?.launcher) return command;
  return [
    ...recognition.launcher,
    ...flags,
    ...recognition.args.toSpliced(setup.argsAt ?? 0, 0, ...(setup.args ?? [])),
  ];
}

/** The one function that decides what a child receives. */
export function planLaunch(facts: LaunchFacts, provisions: Provisions): LaunchPlan {
  const { host, recognition, lookalike } = facts;
  const agent = recognition?.agent;
  const context = agentContext(facts);
  const said: Said = { warnings: [...facts.warnings], refusals: [...facts.refusals, ...overruledFlags(facts)] };

  const judge = judgeFor(facts);
  const ledger = buildLedger(judge, facts, provisions.secrets);
  const broker = planBroker(ledger, facts, context, provisions.broker, said);
  const home = planHome(ledger, facts, provisions, said);
  const gets = (name: string): boolean => Boolean(ledger.value(name));
  const scan = planScan(facts, agentContext(facts, true), provisions, said);
  const tools = planTools(ledger, facts, provisions, said);
  const kit = pathsOf(host).join(launchFolder(facts, provisions), "kit");
  const setup =
    agent?.setUp?.(context, {
      home: home?.path,
      keys: broker?.keys ?? [],
      kit,
      hook: scan.hook,
      servers: tools.servers,
      gets,
    }) ?? {};
  applySetup(ledger, facts, setup);
  const sandbox = planSandbox(ledger, facts, provisions, home, tools.browser?.downloads);
  markLaunch(ledger, facts, provisions);

  const openRoads = closeReloads(ledger, judge, facts.reloaded);
  const flags = agent?.filterFlags?.(context) ?? [];
  if (flags.length > 0 && !recognition?.launcher) {
    openRoads.push(`cannot hand ${flags.join(" ")} to ${agent?.id} here. Add it, or withheld names can return.`);
  }
  if (lookalike)
    said.warnings.push(`this looks like ${lookalike} but gets no agent's key. If it is, add --agent ${lookalike}.`);
  const decisions = ledger.decisions();
  return {
    command: commandFor(facts, flags, setup),
    env: ledger.toEnv(),
    decisions,
    broker,
    home,
    scan,
    tools,
    mounts: sandbox?.mounts,
    files: [...(home?.files ?? []), ...(setup.files ?? []), ...(sandbox?.files ?? [])],
    rewrite: setup.rewrite,
    protections: protectionsOf(facts, { hasOpenRoads: openRoads.length > 0, broker, scan, tools }),
    warnings: [...said.warnings, ...openRoads, ...warningsFor(decisions, ledger, facts)],
    refusals: said.refusals,
  };
}
