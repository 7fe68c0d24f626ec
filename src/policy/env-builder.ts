import { nameKey } from "../base/host";
import { Secret } from "../base/secret";
import { type Decision, type RuleId, reachesChild } from "./decision";
import { BUILT_IN } from "./profile";

declare const madeByPolicy: unique symbol;

/** An environment for a process. Only an `EnvBuilder` makes one, and every spawn takes one. */
export type ChildEnv = Readonly<Record<string, string>> & { readonly [madeByPolicy]: true };

/** Sets a variable to a value of envgate's own. */
export interface EnvEdit {
  readonly name: string;
  /** Undefined removes the variable. */
  readonly value: string | undefined;
  readonly rule: RuleId;
  readonly reason: string;
  /** The setting that asked for it; `built-in` if left out. */
  readonly source?: string;
}

/** What the child gets in place of a value that is held for the broker. */
export interface Placeholder {
  readonly name: string;
  /** Undefined if it gets nothing. */
  readonly value: string | undefined;
  readonly reason: string;
}

/** An environment under construction, for code that may look at it and not change it. */
export type EnvView = Pick<EnvBuilder, "decision" | "decisions" | "value" | "heldValue">;

interface Entry {
  decision: Decision;
  value?: string;
  held?: Secret;
}

/** One decision for each variable. The environment is derived from them, so the two cannot disagree. */
export class EnvBuilder {
  readonly #entries = new Map<string, Entry>();

  constructor(readonly platform: string) {}

  /** The same values under other names, which shows a process nothing new. */
  static rename(env: ChildEnv, newNames: ReadonlyMap<string, string>): ChildEnv {
    const renamed = Object.entries(env).map(([name, value]) => [newNames.get(name) ?? name, value]);
    return Object.assign(Object.create(null), Object.fromEntries(renamed));
  }

  #entry(name: string): Entry | undefined {
    return this.#entries.get(nameKey(this.platform, name));
  }

  decision(name: string): Decision | undefined {
    return this.#entry(name)?.decision;
  }

  decisions(): Decision[] {
    const decisions = [...this.#entries.values()].map(({ decision }) => decision);
    return decisions.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** The value that the child would get. */
  value(name: string): string | undefined {
    return this.#entry(name)?.value;
  }

  /** The value that is held for the broker. */
  heldValue(name: string): Secret | undefined {
    return this.#entry(name)?.held;
  }

  /** Records a decision on top of any earlier one. `value` is what the child gets, if anything. */
  record(decision: Decision, value: string | undefined): void {
    const earlier = this.decision(decision.name);
    let merged = decision;
    if (earlier) {
      const { action, rule, reason, source } = earlier;
      merged = { ...decision, name: earlier.name, beat: [...decision.beat, { action, rule, reason, source }] };
    }
    this.#entries.set(nameKey(this.platform, decision.name), {
      decision: merged,
      value: reachesChild(decision) ? value : undefined,
      held: decision.action === "broker" && value !== undefined ? new Secret(value) : undefined,
    });
  }

  setPlaceholder({ name, value, reason }: Placeholder): void {
    const entry = this.#entry(name);
    if (!entry) return;
    entry.decision = { ...entry.decision, action: value === undefined ? "drop" : "broker", reason };
    entry.value = value;
  }

  override({ name, value, rule, reason, source = BUILT_IN }: EnvEdit): void {
    const earlier = this.decision(name);
    const isRemoval = value === undefined;
    if (isRemoval && !(earlier && reachesChild(earlier))) return;
    const replacesSecret = earlier !== undefined && (earlier.withheld || earlier.class !== "plain");
    const decision: Decision = {
      name,
      action: isRemoval ? "drop" : "set",
      class: earlier?.class ?? "plain",
      rule,
      reason,
      source,
      classReason: earlier?.classReason ?? "envgate sets it",
      withheld: isRemoval || replacesSecret,
      beat: [],
    };
    this.record(decision, value);
  }

  toEnv(): ChildEnv {
    // No prototype, so that a variable called __proto__ is only a variable.
    const env = Object.create(null);
    for (const { decision, value } of this.#entries.values()) {
      if (value !== undefined) env[decision.name] = value;
    }
    return env;
  }
}

export const emptyEnv = (): ChildEnv => new EnvBuilder("").toEnv();
