// Copies the user's restrictions and choice of model into a separate home. A key that is not listed stays behind.
import { asList, merged, type Table, valueAt } from "../../base/data";
import { tilde } from "../../base/host";
import type { AgentContext, AgentSetup } from "../agent";
import type { Change, SettingsFormat } from "./settings-formats";
import { withoutCredentials } from "./without-credentials";

/** Keys are written with dots. */
export interface CarryRules {
  /** Copied unless the separate home has a value of its own. */
  readonly choices?: readonly string[];
  /** Lists of what is forbidden. They are added to the separate home's. */
  readonly denyLists?: readonly string[];
  /** Lists that both allow and forbid. The rules for which `restricts` holds are added. */
  readonly ruleLists?: readonly string[];
  restricts?(rule: unknown): boolean;
  /** Copied over the separate home's value. */
  readonly limits?: readonly string[];
  /** Copied over the separate home's value, if the user's is one of these. */
  readonly strictValues?: Readonly<Record<string, readonly unknown[]>>;
  /** Restrictions that cannot come along, and are warned of. */
  readonly leftBehind?: readonly string[];
  /** Whether the dots are part of a key's name. */
  readonly hasFlatKeys?: boolean;
}

export interface Carry {
  /** The user's files, weakest first. */
  readonly from: readonly string[];
  readonly to: string;
  readonly format: SettingsFormat;
  readonly rules: CarryRules;
  /** Changes the user's settings before the rules apply. */
  readonly prepare?: (user: Table) => Table;
}

interface Carried extends Change {
  readonly how: "default" | "add" | "replace";
}

const OFF: readonly unknown[] = [undefined, null, false, "", "disabled", "local"];

const isInUse = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : !OFF.includes(value));

const keysOf = (rules: CarryRules, name: string): string[] => (rules.hasFlatKeys ? [name] : name.split("."));

function select(user: Table, rules: CarryRules): Carried[] {
  const take = (how: Carried["how"], names: readonly string[] = []): Carried[] =>
    names.map((name) => keysOf(rules, name)).map((keys) => ({ how, keys, value: valueAt(user, ...keys) }));
  const strict = Object.entries(rules.strictValues ?? {}).flatMap(([name, values]) =>
    take("replace", [name]).filter(({ value }) => values.includes(value)),
  );
  const restricting = take("add", rules.ruleLists).map((it) => ({
    ...it,
    value: asList(it.value).filter((rule) => rules.restricts?.(rule)),
  }));
  const lists = [...take("add", rules.denyLists), ...restricting].filter(({ value }) => asList(value).length > 0);
  return [...take("default", rules.choices), ...lists, ...take("replace", rules.limits), ...strict];
}

function changeFor(existing: Table, { how, keys, value }: Carried): Change[] {
  const current = valueAt(existing, ...keys);
  if (how === "default" && current !== undefined) return [];
  // The user's rules go first, since in some agents the first that matches wins.
  const union = (): unknown[] => [
    ...new Map([...asList(value), ...asList(current)].map((it) => [JSON.stringify(it), it])).values(),
  ];
  const next = how === "add" ? union() : value;
  return JSON.stringify(next) === JSON.stringify(current) ? [] : [{ keys, value: next }];
}

export function carrySettings(context: AgentContext, { from, to, format, rules, prepare }: Carry): AgentSetup {
  const warnings: string[] = [];
  let user: Table = {};
  for (const path of from) {
    const text = context.read(path);
    const settings = text === undefined ? {} : format.parse(text);
    if (settings) user = merged(user, settings);
    else warnings.push(`cannot parse ${tilde(context.host, path)}, so its restrictions and model do not apply.`);
  }

  const missing = new Set(rules.leftBehind?.filter((name) => isInUse(valueAt(user, ...keysOf(rules, name)))));
  const carried = select(prepare?.(user) ?? user, rules).flatMap((it) => {
    const value = withoutCredentials(it.value, () => missing.add(`a credential in ${it.keys.join(".")}`));
    return value === undefined || value === null ? [] : { ...it, value };
  });
  if (missing.size > 0) {
    warnings.push(`the separate home goes without these of your agent's settings: ${[...missing].join(", ")}.`);
  }

  function content(text = ""): string {
    const existing = format.parse(text);
    // The agent will say what is wrong with it, and rewriting it would lose the user's text.
    const changes = existing ? carried.flatMap((it) => changeFor(existing, it)) : [];
    return changes.length > 0 ? format.edit(text, changes) : text;
  }
  return { warnings, files: carried.length > 0 ? [{ path: to, content }] : [] };
}
