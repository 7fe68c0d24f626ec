// Brings a running launch in line with what the user has allowed since it began. It plans the launch again, and hands
// the new plan to the protections that can change while the command runs.
import type { Answer } from "../allow/running";
import { type Allowance, keyOf } from "../allow/store";
import { errorCode, UserError } from "../base/errors";
import { shellWord, typedWord } from "../base/quote";
import { maskerFor } from "../policy/detect/mask";
import type { LaunchPlan } from "../protections/contribution";
import type { Change } from "../protections/protection";
import { writeAtomically } from "../system/files";
import type { Launch } from "./context";
import { gather, type LaunchRequest } from "./gather";
import { factsForHelpers } from "./helper-facts";
import { type GatheredFacts, planOrRefuse, type Resources } from "./plan";
import { writePlannedFiles } from "./write-files";

/** A launch as it began. */
export interface LaunchState {
  readonly request: LaunchRequest;
  readonly facts: GatheredFacts;
  readonly allowances: readonly Allowance[];
  readonly resources: Resources;
  readonly plan: LaunchPlan;
  readonly context: Launch;
}

type Outcome = Answer["effects"][string];

const unneeded = (reason: string): Outcome => ({ effect: "unneeded", reason });

const versionOf = (allowance: Allowance): string => `${keyOf(allowance)} ${allowance.isWritable}`;

function difference(before: readonly Allowance[], after: readonly Allowance[]): Allowance[] {
  const onlyIn = (one: readonly Allowance[], other: readonly Allowance[]): Allowance[] =>
    one.filter((it) => !other.map(versionOf).includes(versionOf(it)));
  return [...onlyIn(before, after), ...onlyIn(after, before)];
}

/** The same options, with the agent's own words for going on with its last conversation. */
function resumeCommand({ host, command, recognition }: GatheredFacts): string {
  const options = process.argv.slice(2, process.argv.length - command.length);
  const { launcher, agent } = recognition ?? {};
  const resumed = launcher && agent?.resumeArguments ? [...launcher, ...agent.resumeArguments] : command.slice(0, 1);
  // A value that was given with --set may be a secret.
  const words = [...options, ...resumed].map((word) => word.replace(/^((?:--set=)?\w+=).+/s, "$1..."));
  return maskerFor(host.env)(["envgate", ...words].map((word) => typedWord(host.platform, word)).join(" "));
}

const commandsEnv = ({ env, agent }: LaunchPlan): Record<string, string> =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !agent.agentOnlyVariables?.includes(name)));

export class LaunchUpdater {
  readonly #effects: Record<string, Outcome> = {};
  readonly #running: Map<string, unknown>;
  /** The variables that the commands may get other values for than the agent got. */
  readonly #names = new Set<string>();
  /** They are tried again at the next change. */
  readonly #failed = new Set<Allowance>();
  #allowances: readonly Allowance[];
  #plan: LaunchPlan;
  #queue: Promise<void> = Promise.resolve();

  constructor(readonly start: LaunchState) {
    this.#running = new Map(start.resources.running);
    this.#allowances = start.allowances;
    this.#plan = start.plan;
  }

  async update(): Promise<Answer> {
    this.#queue = this.#queue.catch(() => {}).then(() => this.#update());
    await this.#queue;
    return { effects: this.#effects, resume: resumeCommand(this.start.facts) };
  }

  async #update(): Promise<void> {
    const { request, facts: first } = this.start;
    const gathered = await gather(request);
    const all = [...this.#failed, ...difference(this.#allowances, gathered.allowances)];
    const changed = [...new Map(all.map((it) => [keyOf(it), it])).values()];
    if (changed.length === 0) return;
    const surveyed = first.exports ? await gathered.withExports(first.exports) : gathered.facts;
    // The agent may have changed its settings files since, and they must not choose anything now.
    const facts = { ...surveyed, read: first.read, list: first.list, recognition: first.recognition };
    const before = this.#plan;
    const fail = (allowance: Allowance, error: unknown): void => {
      const reason =
        error instanceof UserError ? `${error.message} ${error.remedy}` : `it failed (${errorCode(error)})`;
      this.#effects[keyOf(allowance)] = { effect: "restart", reason: maskerFor(facts.host.env)(reason.trim()) };
      this.#failed.add(allowance);
    };
    this.#failed.clear();
    this.#allowances = gathered.allowances;
    try {
      await this.#apply(facts, changed, fail);
      for (const allowance of changed.filter((it) => !this.#failed.has(it)))
        this.#effects[keyOf(allowance)] = this.#outcome(allowance, facts, before);
    } catch (error) {
      for (const allowance of changed) fail(allowance, error);
    }
  }

  async #apply(
    facts: GatheredFacts,
    changed: readonly Allowance[],
    fail: Change<unknown, unknown, unknown>["fail"],
  ): Promise<void> {
    const { context, resources } = this.start;
    const running = this.#running;
    const changeable = facts.protections.filter(
      ({ id, update }) => update && (facts.planners.has(id) || running.has(id)),
    );
    const draft = planOrRefuse(facts, { launchId: context.id });
    context.facts = factsForHelpers(facts, draft);
    for (const { id, restart } of changeable) {
      const started = await restart?.(draft.contributions.get(id)?.plan, running.get(id), context);
      if (started !== undefined) running.set(id, started);
    }
    const plan = planOrRefuse(facts, { ...resources, launchFolder: context.folder(), running });
    const files = changeable.flatMap(({ id }) => plan.contributions.get(id)?.files ?? []);
    writePlannedFiles({ files, folders: [], links: [] }, [facts.places.cache, facts.places.state]);

    // What is taken back goes first, so that a later failure does not leave it in place.
    for (const { kind, value } of changed) if (kind === "variable") this.#names.add(value);
    this.#writeCommandEnv(plan);
    for (const { id, update } of changeable) {
      const change = { plan: plan.contributions.get(id)?.plan, found: facts.found.get(id), running: running.get(id) };
      await update?.({ ...change, allowances: changed, fail }, context);
    }
    this.#plan = plan;
  }

  #writeCommandEnv(plan: LaunchPlan): void {
    const { commandEnvFile } = this.start.plan;
    const [before, now] = [commandsEnv(this.start.plan), commandsEnv(plan)];
    for (const { name, rule } of [...this.#plan.decisions, ...plan.decisions])
      if (rule === "grant" || rule === "network") this.#names.add(name);
    // The sandbox adds to this one after a grant does, and a decision names only the last rule.
    this.#names.add("GIT_CONFIG_PARAMETERS");
    const differing = [...this.#names].filter((name) => /^[A-Za-z_]\w*$/.test(name) && now[name] !== before[name]);
    const lines = differing.map((name) => {
      const value = now[name];
      return value === undefined ? `unset ${name}\n` : `export ${name}=${shellWord(value)}\n`;
    });
    if (commandEnvFile) writeAtomically(commandEnvFile, lines.join(""));
  }

  #outcome({ kind, value }: Allowance, facts: GatheredFacts, before: LaunchPlan): Outcome {
    const { isConfined, hasAllowlist } = facts.profile.traits;
    if (kind === "path") {
      if (!isConfined) return unneeded("it can reach every file");
      const isAllowed = this.#allowances.some((it) => it.kind === kind && it.value === value);
      const isKeptHidden = isAllowed && facts.confinement?.canRead(value) === false;
      return isKeptHidden ? unneeded("the profile hides it") : { effect: "live" };
    }
    if (kind === "host" || kind === "port")
      return hasAllowlist ? { effect: "live" } : unneeded("it can reach every host");
    if (kind === "variable" && this.#plan.env[value] === before.env[value]) {
      if (isConfined && before.env[value] === undefined)
        return { effect: "live", reason: "in files such as .env; that launch has no such variable" };
      return unneeded(
        before.env[value] === undefined ? "it is not exported there, and it can read .env" : "it has that already",
      );
    }
    if (!this.start.plan.commandEnvFile)
      return { effect: "restart", reason: "a running program's variables cannot change" };
    const isStillHeld =
      kind === "variable" && this.start.plan.env[value] !== undefined && this.#plan.env[value] === undefined;
    return isStillHeld
      ? { effect: "restart", reason: "its next commands will lack it, but the agent itself still has it" }
      : { effect: "next-command" };
  }
}
