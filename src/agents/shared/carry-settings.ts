// Copies the user's restrictions and choice of model into a separate home. A key that is not listed stays behind.

import { asList, asTable, merged, parseJson, type Table, valueAt } from "../../base/data";
import { tilde } from "../../base/host";
import { withoutCredentials } from "../../policy/detect/without-credentials";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { type Change, type SettingsFormat, updatedText, withChanges } from "./settings-formats";
import { combineSetups } from "./setup";
import { isEmpty, isEqual, layered, pruned, withoutCarried } from "./tables";
import { joinPath } from "./user-files";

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

const tableOf = (changes: readonly Change[]): Table => withChanges({}, changes);

const credentialIn = (keys: readonly string[]): string => `an entry with a credential in ${keys.join(".")}`;

const lossWarnings = (missing: ReadonlySet<string>): string[] =>
  missing.size > 0
    ? [`the separate home goes without these of your agent's settings: ${[...missing].join(", ")}.`]
    : [];

/** For settings whose keys the caller has picked one by one. A rule or a URL among them can still hold a credential. */
export function plainSettings(chosen: Table): { settings: Table; warnings: string[] } {
  const missing = new Set<string>();
  const onRemoved = (keys: readonly string[]) => missing.add(credentialIn(keys));
  const settings = asTable(withoutCredentials(chosen, onRemoved, { hasChosenKeys: true }));
  return { settings, warnings: lossWarnings(missing) };
}

const recordOf = (path: string): string => `${path}.envgate.json`;

/** Tables merge and lists are joined, with the user's rules first, since in some agents the first that matches wins. */
function refreshed(existing: Table, carried: Table, earlier: Table, selected: readonly Carried[]): Table {
  const isOwn = (keys: readonly string[]): boolean => {
    const value = valueAt(existing, ...keys);
    return value !== undefined && !isEqual(value, valueAt(earlier, ...keys));
  };
  // A choice that was made in the home stays whole: its model must not get the base URL of another.
  const ownChoices = selected.filter(({ how, keys }) => how === "default" && isOwn(keys));
  const removals = ownChoices.map(({ keys }) => ({ keys, value: undefined }));
  const own = withoutCarried(existing, withChanges(earlier, removals));
  return merged(layered(withChanges(carried, removals), own), tableOf(selected.filter(({ how }) => how === "replace")));
}

/**
 * A settings file that follows the user's real one, and keeps what was written in the separate home. Beside it goes a
 * record of what was carried, by which the next launch tells the two apart.
 */
export function carriedFile(
  { host, read }: AgentContext,
  { to, format }: Pick<Carry, "to" | "format">,
  settings: Table,
  selected: readonly Carried[] = [],
): AgentSetup {
  const carried = pruned(settings);
  const earlier = asTable(parseJson(read(recordOf(to))).carried);
  const update = (existing: Table): Table => refreshed(existing, carried, earlier, selected);
  const file = { path: to, content: (text = "") => updatedText(format, text, update) ?? text };
  if (isEmpty(carried) && isEmpty(earlier)) return { files: [file] };
  const current = read(to);
  if (current !== undefined && !format.parse(current)) {
    return { warnings: [`cannot parse ${tilde(host, to)}, so your restrictions and model are not added to it.`] };
  }
  return { files: [file, { path: recordOf(to), content: () => `${JSON.stringify({ version: 1, carried })}\n` }] };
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
  const selected = select(prepare?.(user) ?? user, rules).flatMap((it) => {
    const value = withoutCredentials(it.value, () => missing.add(credentialIn(it.keys)));
    return value === undefined || value === null ? [] : { ...it, value };
  });
  const hasFile = selected.length > 0 || context.read(recordOf(to)) !== undefined;
  return combineSetups(
    { warnings: [...warnings, ...lossWarnings(missing)] },
    hasFile && carriedFile(context, { to, format }, tableOf(selected), selected),
  );
}

/** A `setUp` that carries one settings file into a separate home. `to` is its path there. */
export const carriesSettings =
  (from: (context: AgentContext) => readonly string[], to: string, format: SettingsFormat, rules: CarryRules) =>
  (context: AgentContext, { home }: Integrations): AgentSetup =>
    home ? carrySettings(context, { from: from(context), to: joinPath(context, home, to), format, rules }) : {};
