import type { AgentContext, Recognition } from "./agent";
import type { Decision } from "./decision";
import { buildLedger, type Preparation, settingsEnv } from "./environment";
import { UserError } from "./errors";
import { getVariable, sameName } from "./host";
import { Judge } from "./judge";
import type { ChildEnv, Ledger } from "./ledger";
import { BUILT_IN } from "./profile";
import { type Protection, protectionsOf } from "./protections";
import { closeReloads, type ReloadedFile } from "./reloads";
import type { Secret } from "./secret";
import { warningsFor } from "./warnings";

export interface LaunchFacts extends Preparation {
  readonly command: readonly string[];
  readonly recognition: Recognition | undefined;
  /** The agent that the command resembles without being it. */
  readonly lookalike: string | undefined;
  readonly reloaded: readonly ReloadedFile[];
  readonly read: AgentContext["read"];
  /** What was learnt while gathering, and must be said. */
  readonly warnings: readonly string[];
  readonly refusals: readonly UserError[];
}

/** What exists only once a launch is under way. `explain` plans with stand-ins. */
export interface Provisions {
  readonly launchId?: string;
  readonly secrets?: ReadonlyMap<string, Secret>;
}

export interface LaunchPlan {
  readonly command: readonly string[];
  readonly env: ChildEnv;
  readonly decisions: readonly Decision[];
  readonly protections: readonly Protection[];
  readonly warnings: readonly string[];
  /** Why `run` would launch nothing. */
  readonly refusals: readonly UserError[];
}

export function agentContext(facts: Preparation & Pick<LaunchFacts, "recognition" | "read">): AgentContext {
  const env = settingsEnv(facts);
  return { host: { ...facts.host, env }, args: facts.recognition?.args ?? [], read: facts.read };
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

/** The one function that decides what a child receives. */
export function planLaunch(facts: LaunchFacts, provisions: Provisions): LaunchPlan {
  const { recognition, lookalike } = facts;
  const judge = judgeFor(facts);
  const ledger = buildLedger(judge, facts, provisions.secrets);
  markLaunch(ledger, facts, provisions);
  const openRoads = closeReloads(ledger, judge, facts.reloaded);

  const flags = recognition?.agent.filterFlags?.(agentContext(facts)) ?? [];
  if (flags.length > 0 && !recognition?.launcher) {
    openRoads.push(
      `cannot hand ${flags.join(" ")} to ${recognition?.agent.id} here. Add it, or withheld names can return.`,
    );
  }
  const decisions = ledger.decisions();
  const warnings = [...facts.warnings, ...openRoads, ...warningsFor(decisions, ledger, facts.host)];
  if (lookalike) {
    warnings.push(`this looks like ${lookalike} but gets no agent's key. If it is, add --agent ${lookalike}.`);
  }
  return {
    command: recognition?.launcher ? [...recognition.launcher, ...flags, ...recognition.args] : facts.command,
    env: ledger.toEnv(),
    decisions,
    protections: protectionsOf(facts.profile, openRoads.length > 0),
    warnings,
    refusals: [...facts.refusals, ...overruledFlags(facts)],
  };
}
