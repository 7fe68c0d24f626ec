// Merges the edits of a settings file by key. It is pure.
import { JSON_FORMAT, type SettingsFormat, TOML_FORMAT } from "../../../agents/shared/settings-formats";
import { isEqual, pruned } from "../../../agents/shared/tables";
import { asList, asTable, isTable, type Table, valueAt } from "../../../base/data";
import { hasPlaceholder } from "../edits/withheld";

/** Who wins where both changed a value. `secrets` is as `current`, and also keeps each value that was withheld. */
export type Winner = "edited" | "current" | "secrets";

export function settingsFormatOf(path: string): SettingsFormat | undefined {
  if (/\.jsonc?$/.test(path)) return JSON_FORMAT;
  return path.endsWith(".toml") ? TOML_FORMAT : undefined;
}

const holdsPlaceholder = (value: unknown): boolean => hasPlaceholder(JSON.stringify(value) ?? "");

const has = (list: readonly unknown[], item: unknown): boolean => list.some((it) => isEqual(it, item));

/** Whether `base` could be the redacted form of `current`. */
function standsFor(base: unknown, current: unknown): boolean {
  if (typeof base === "string" && hasPlaceholder(base)) return current !== undefined;
  if (Array.isArray(base) && Array.isArray(current))
    return base.length === current.length && base.every((item, index) => standsFor(item, current[index]));
  if (!isTable(base) || !isTable(current)) return isEqual(base, current);
  return Object.keys({ ...base, ...current }).every((key) => standsFor(valueAt(base, key), valueAt(current, key)));
}

function mergeLists(base: unknown[], edited: unknown[], current: unknown[]): unknown[] {
  if (standsFor(base, current)) return edited.map((item) => current[base.findIndex((it) => isEqual(it, item))] ?? item);
  const left = current.filter((item) => has(edited, item) || !has(base, item));
  return [...left, ...edited.filter((item) => !has(base, item) && !has(current, item))];
}

/** Applies to `current` what turned `base` into `edited`. `refused` has the keys whose edits were left out. */
export function mergeSettings(
  versions: Readonly<Record<"base" | "edited" | "current", Table>>,
  winner: Winner,
): { settings: Table; refused: string[] } {
  const refused: string[] = [];

  function merge(base: unknown, edited: unknown, current: unknown, keys: readonly string[]): unknown {
    if (isEqual(base, edited) || isEqual(edited, current)) return current;
    const refuse = (): unknown => {
      refused.push(keys.join("."));
      return current;
    };
    const isOpen = (value: unknown): boolean => value === undefined || isTable(value);
    const wasRemoved = current === undefined && Object.keys(asTable(base)).length > 0 && winner !== "edited";
    // What `base` lacks is not the edit's to remove.
    const isPartlyRemoved =
      winner === "edited" &&
      edited === undefined &&
      isTable(current) &&
      !isEqual(pruned(asTable(base)), pruned(current));
    if ((isTable(edited) || isPartlyRemoved) && isOpen(base) && isOpen(current) && !wasRemoved) {
      const names = Object.keys({ ...asTable(current), ...asTable(base), ...asTable(edited) });
      const mergeAt = (key: string): unknown =>
        merge(valueAt(base, key), valueAt(edited, key), valueAt(current, key), [...keys, key]);
      return Object.fromEntries(names.map((key) => [key, mergeAt(key)]).filter(([, value]) => value !== undefined));
    }
    if (Array.isArray(edited) && [base, current].every((it) => it === undefined || Array.isArray(it))) {
      const losesSecret = asList(base).some((item) => holdsPlaceholder(item) && !has(edited, item));
      return winner === "secrets" && losesSecret ? refuse() : mergeLists(asList(base), edited, asList(current));
    }
    if (winner === "secrets" && holdsPlaceholder(base)) return refuse();
    return winner === "edited" || standsFor(base, current) ? edited : refuse();
  }

  return { settings: asTable(merge(versions.base, versions.edited, versions.current, [])), refused };
}
