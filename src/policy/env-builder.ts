import { nameKey } from "../base/host";
import { Secret } from "../base/secret";
import { type Decision, type RuleMatch, reachesChild } from "./decision";

declare const madeByPolicy: unique symbol;

/** An environment for a process. Only a `EnvBuilder` makes one, and every spawn takes one. */
export type ChildEnv = Readonly<Record<string, string>> & { readonly [madeByPolicy]: true };

/** One decision for each variable. The environment is derived from them, so the two cannot disagree. */
export class EnvBuilder {
  readonly #entries = new Map<string, { decision: Decision; value?: string; held?: Secret }>();

  constructor(readonly platform: string) {}

  decision(name: string): Decision | undefined {
    return this.#entries.get(nameKey(this.platform, name))?.decision;
  }

  /** The value that the child would get. */
  value(name: string): string | undefined {
    return this.#entries.get(nameKey(this.platform, name))?.value;
  }

  /** Records a decision on top of any earlier one. `value` is what the child gets, if anything. */
  record(decision: Decision, value: string | undefined): void {
    const earlier = this.decision(decision.name);
    let merged = decision;
    if (earlier) {
      const { action, rule, reason, source } = earlier;
      merged = { ...decision, name: earlier.name, beat: [...decision.beat, { action, rule, reason, source }] };
    }
    const held = decision.action === "broker" && value !== undefined ? new Secret(value) : undefined;
    const handed = reachesChild(decision) ? value : undefined;
    this.#entries.set(nameKey(this.platform, decision.name), { decision: merged, value: handed, held });
  }

  /** The value that was kept for the broker. */
  held(name: string): Secret | undefined {
    return this.#entries.get(nameKey(this.platform, name))?.held;
  }

  /** Gives the child a placeholder for a held value, or with undefined says why it gets nothing. */
  setPlaceholder(name: string, placeholder: string | undefined, reason: string): void {
    const entry = this.#entries.get(nameKey(this.platform, name));
    if (!entry) return;
    entry.decision = { ...entry.decision, action: placeholder === undefined ? "drop" : "broker", reason };
    entry.value = placeholder;
  }

  /** Sets a variable to a value of envgate's own, or with undefined takes it away. */
  override(name: string, value: string | undefined, why: Omit<RuleMatch, "action">): void {
    const earlier = this.decision(name);
    if (value === undefined && !(earlier && reachesChild(earlier))) return;
    const facts = earlier ?? { class: "plain" as const, classReason: "envgate sets it" };
    const action = value === undefined ? "drop" : "set";
    const withheld = value === undefined || (earlier !== undefined && (earlier.withheld || earlier.class !== "plain"));
    this.record(
      { name, action, class: facts.class, ...why, classReason: facts.classReason, withheld, beat: [] },
      value,
    );
  }

  /** Part of an environment, which can only be safer than the whole. */
  static narrow(env: ChildEnv, keep: (name: string) => boolean): ChildEnv {
    return Object.assign(Object.create(null), Object.fromEntries(Object.entries(env).filter(([name]) => keep(name))));
  }

  decisions(): Decision[] {
    return [...this.#entries.values()].map(({ decision }) => decision).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  toEnv(): ChildEnv {
    // No prototype, so that a variable called __proto__ is only a variable.
    const env = Object.create(null);
    for (const { decision, value } of this.#entries.values()) if (value !== undefined) env[decision.name] = value;
    return env;
  }
}
