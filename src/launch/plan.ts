// The one function that decides what a child receives. It is pure.
import { AGENT_HOME_VARIABLES } from "../agents";
import { UserError } from "../base/errors";
import { isGlob } from "../base/glob";
import { getVariable, pathsOf, sameName } from "../base/host";
import type { Secret } from "../base/secret";
import type { EnvBuilder } from "../policy/env-builder";
import { buildEnv } from "../policy/environment";
import { blockReloads, type ReloadedFile } from "../policy/reloads";
import { RuleEngine } from "../policy/rule-engine";
import { warningsFor } from "../policy/warnings";
import { type Level, WITHHELD_VARIABLE, withheldRecord } from "../policy/withheld-record";
import type { Access, Contribution, LaunchPlan, PlanLists } from "../protections/contribution";
import { agentContext, type LaunchFacts } from "../protections/facts";
import type { Draft, Planner, Protection } from "../protections/protection";
import type { Rating } from "../report/explain";
import { setUpAgent } from "./agent-setup";
import { allRatings } from "./ratings";
import { subscriptionWarnings } from "./subscription";
import { unsetPassWarnings } from "./unset-passes";

/** The facts that protections see, and those that only the launch needs. */
export interface GatheredFacts extends LaunchFacts, Pick<PlanLists, "warnings" | "refusals"> {
  readonly protections: readonly Protection[];
  /** The planner of each protection that is on, by its id. */
  readonly planners: ReadonlyMap<string, Planner>;
  /** What each protection's `gather` found, by its id. */
  readonly found: ReadonlyMap<string, unknown>;
  readonly reloaded: readonly ReloadedFile[];
  /** The agent that the command resembles without being it. */
  readonly lookalike: string | undefined;
}

/** What exists only during a launch. Without these the plan has placeholders, which is all that `explain` needs. */
export interface Resources {
  readonly launchId?: string;
  readonly secrets?: ReadonlyMap<string, Secret>;
  readonly launchFolder?: string;
  /** What each protection's `start` returned, by its id. */
  readonly running?: ReadonlyMap<string, unknown>;
}

export function ruleEngineFor(facts: LaunchFacts): RuleEngine {
  const agent = facts.recognition?.agent;
  const recognised = agent && { id: agent.id, settings: agent.settings, signIn: agent.signIn(agentContext(facts)) };
  return new RuleEngine(facts.host, facts.profile, { homeVariables: AGENT_HOME_VARIABLES, recognised });
}

function firstDraft({ host, places }: LaunchFacts, resources: Resources, env: EnvBuilder): Draft {
  const { join } = pathsOf(host);
  const launchFolder = resources.launchFolder ?? join(places.cache, "launches", "pending");
  const launchFilesDir = join(launchFolder, "kit");
  return {
    env,
    launchFolder,
    launchFilesDir,
    agent: { home: undefined, keys: [], hook: undefined, servers: [] },
    access: { read: [launchFilesDir], write: [], runsOutside: [], hosts: [], ports: [], publishedPorts: [] },
    boundSecrets: [],
    briefLines: [],
  };
}

function withContribution(draft: Draft, contribution: Contribution<unknown>): Draft {
  const { agent, access, boundSecrets = [], briefLines = [] } = contribution;
  const joined = <Key extends keyof Access>(key: Key): Access[Key][number][] => [
    ...new Set<Access[Key][number]>([...draft.access[key], ...(access?.[key] ?? [])]),
  ];
  return {
    ...draft,
    agent: { ...draft.agent, ...agent },
    access: {
      read: joined("read"),
      write: joined("write"),
      runsOutside: joined("runsOutside"),
      hosts: joined("hosts"),
      ports: joined("ports"),
      publishedPorts: joined("publishedPorts"),
    },
    boundSecrets: [...draft.boundSecrets, ...boundSecrets],
    briefLines: [...draft.briefLines, ...briefLines],
  };
}

function markLaunch(builder: EnvBuilder, { host, recognition }: LaunchFacts, { launchId }: Resources): void {
  const mark = (name: string, value: string | undefined, reason: string): void => {
    if (value) builder.override({ name, value, rule: "launch-marker", reason });
  };
  const agentId = recognition?.agent.id ?? getVariable(host, "ENVGATE_AGENT");
  mark("ENVGATE_LAUNCH", launchId, "it identifies this launch");
  mark("ENVGATE_AGENT", agentId, "it marks what runs inside an agent");
}

export function levelOf({ profile: { traits } }: LaunchFacts, ratings: readonly Rating[]): Level {
  if (traits.isConfined) return traits.home === "real" ? "guard" : "sandbox";
  return ratings.some(({ id, strength }) => id === "mask" && strength !== "off") ? "mask" : "filter";
}

function recordWithheld(builder: EnvBuilder, facts: LaunchFacts, level: Level): void {
  const value = withheldRecord(facts.host, { profile: facts.profile.name, level }, builder.decisions());
  const reason = "it lets explain, inside the launch, say what was withheld";
  if (value) builder.override({ name: WITHHELD_VARIABLE, value, rule: "launch-marker", reason });
}

/** A `--pass` that would silently do nothing. */
function overruledFlags({ host, profile }: LaunchFacts): UserError[] {
  const passedByFlag = profile.pass.filter((name) => !isGlob(name) && profile.sources.get(`pass.${name}`) === "--pass");
  return passedByFlag.flatMap((name) => {
    const dropped = profile.drop.find((other) => sameName(host, other, name));
    if (dropped === undefined) return [];
    const where = profile.sources.get(`drop.${dropped}`);
    return new UserError(`--pass ${name} is overruled by ${where}.`, "Take the name out of drop, or leave out --pass.");
  });
}

const lookalikeWarnings = ({ lookalike }: GatheredFacts): string[] =>
  lookalike ? [`this looks like ${lookalike} but gets no agent's key. If it is, add --agent ${lookalike}.`] : [];

export function planLaunch(facts: GatheredFacts, resources: Resources): LaunchPlan {
  // The environment is changed in this order, and a later step wins:
  // the policy's layers, each protection, the agent's set-up, the launch's markers, fillers for reloaded names,
  // the record of what was withheld.
  const rules = ruleEngineFor(facts);
  const builder = buildEnv(rules, facts, resources.secrets);

  let draft = firstDraft(facts, resources, builder);
  const contributions = new Map<string, Contribution<unknown>>();
  for (const protection of facts.protections) {
    const { id } = protection;
    const input = { facts, earlier: draft, found: facts.found.get(id), running: resources.running?.get(id) };
    const planner = facts.planners.get(id) ?? protection.planOff;
    const contribution = planner(input);
    for (const edit of contribution.env ?? []) builder.override(edit);
    for (const placeholder of contribution.placeholders ?? []) builder.setPlaceholder(placeholder);
    draft = withContribution(draft, contribution);
    contributions.set(id, contribution);
  }

  const setup = setUpAgent(builder, facts, draft);
  markLaunch(builder, facts, resources);
  const reloadWarnings = [...blockReloads(builder, rules, facts.reloaded, setup.unsetInShell), ...setup.filterWarnings];

  const all = <Key extends keyof PlanLists>(key: Key): PlanLists[Key][number][] =>
    [...contributions.values()].flatMap((it): readonly PlanLists[Key][number][] => it[key] ?? []);
  if (resources.launchId) recordWithheld(builder, facts, levelOf(facts, all("ratings")));
  const decisions = builder.decisions();
  return {
    command: setup.command,
    env: builder.toEnv(),
    decisions,
    agent: draft.agent,
    access: draft.access,
    rewrite: setup.rewrite,
    commandEnvFile: setup.commandEnvFile,
    contributions,
    folders: all("folders"),
    files: [...all("files"), ...(setup.files ?? [])],
    links: all("links"),
    sections: all("sections"),
    ratings: allRatings(facts, all("ratings"), reloadWarnings.length > 0),
    warnings: [
      ...facts.warnings,
      ...all("warnings"),
      ...(setup.warnings ?? []),
      ...subscriptionWarnings(facts, decisions),
      ...unsetPassWarnings(facts, decisions),
      ...lookalikeWarnings(facts),
      ...reloadWarnings,
      ...warningsFor(decisions, builder, rules),
    ],
    notes: all("notes"),
    refusals: [...facts.refusals, ...overruledFlags(facts), ...all("refusals")],
  };
}

export function planOrRefuse(facts: GatheredFacts, resources: Resources): LaunchPlan {
  const plan = planLaunch(facts, resources);
  if (plan.refusals[0]) throw plan.refusals[0];
  return plan;
}
