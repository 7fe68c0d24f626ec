// Carries the user's registries and restrictions into a separate home, with every login taken out.

import { isEmpty, tableOf } from "../../agents/shared/tables";
import { asTable, isTable, merged, parseJson, type Table, valueAt } from "../../base/data";
import { pathsOf, tilde } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import { listOf } from "../../base/text";
import type { EnvView } from "../../policy/env-builder";
import type { LaunchFacts } from "../facts";
import { type SettingsFile, settingsFilesOf } from "./package-managers";
import { carriedValue, isLost } from "./plain-values";
import type { HomeSettings } from "./settings";
import type { Format } from "./settings-formats";

/** Beside a persistent home: what the last launch carried, which tells envgate's values from the user's. */
const RECORD = "carried-settings.json";
const RECORD_VERSION = 1;

/** TOML has dates. */
const isSection = (value: unknown): value is Table => isTable(value) && !(value instanceof Date);
const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Replaces each innermost value. What becomes undefined is left out, and so is whatever that leaves empty. */
function mapValues(value: unknown, change: (key: string, value: unknown) => unknown, key = ""): unknown {
  if (isSection(value)) {
    const prefix = key && `${key}.`;
    return tableOf(Object.entries(value).map(([name, inner]) => [name, mapValues(inner, change, prefix + name)]));
  }
  if (!Array.isArray(value) || value.length === 0) return change(key, value);
  const items = value.map((item) => mapValues(item, change, key)).filter((item) => item !== undefined);
  return items.length > 0 ? items : undefined;
}

/** Yarn and pnpm stop at a reference to a variable that is not set. */
const namesMissingVariable = (text: string, env: EnvView): boolean =>
  [...text.matchAll(/\$\{(\w+)\}/g)].some(([, name = ""]) => env.value(name) === undefined);

function readSource(facts: LaunchFacts, env: EnvView, { format, keys }: SettingsFile, path: string) {
  const text = facts.read(path);
  if (text === undefined) return [];
  const spelling = (key: string): string => key.replace(/[-_]/g, "");
  const carriedKey = new RegExp(`^(${spelling(keys).split(/\s+/).join("|")})$`, "i");
  const lost = new Set<string>();

  function carry(key: string, value: unknown): unknown {
    if (!carriedKey.test(spelling(key))) return undefined;
    if (typeof value !== "string") return value;
    const plain = carriedValue(facts, key, value);
    const carried = plain !== undefined && namesMissingVariable(plain, env) ? undefined : plain;
    if (isLost(carried)) lost.add(key);
    return carried;
  }

  const name = tilde(facts.host, path);
  try {
    const table = asTable(mapValues(format.parse(text), carry));
    const warning = `${listOf([...lost])} in ${name} does not come along: it needs a secret, a withheld variable or a hidden file.`;
    return [{ table, warnings: lost.size > 0 ? [warning] : [] }];
  } catch {
    // A parser's message would quote the file.
    return [{ table: {}, warnings: [`${name} is not valid, so its settings do not come along. Correct it.`] }];
  }
}

/** A value that is as the last launch left it follows the user's real settings. Any other was set in this home. */
function updated(own: unknown, last: unknown, now: unknown): unknown {
  if (own === undefined || isSame(own, last)) return now;
  if (!isSection(own) || !(isSection(last) || isSection(now))) return own;
  const keys = Object.keys({ ...own, ...asTable(now) });
  return tableOf(keys.map((key) => [key, updated(valueAt(own, key), valueAt(last, key), valueAt(now, key))]));
}

function withSettings(existing: string, format: Format, last: unknown, now: Table): string {
  try {
    const own = format.parse(existing);
    const table = asTable(updated(own, last, now));
    return isSame(table, own) ? existing : format.stringify(table);
  } catch {
    // The package manager will say what is wrong with the file, and nothing in it is lost.
    return existing;
  }
}

/** Java finds the home without HOME, so Maven loses its settings only where the real home is hidden. */
function mavenWarnings({ host, root, profile, read }: LaunchFacts): string[] {
  const { join } = pathsOf(host);
  if (!profile.traits.isConfined || read(join(root, "pom.xml")) === undefined) return [];
  const hasRepositories = /<(mirror|repository)>/.test(read(join(host.home, ".m2/settings.xml")) ?? "");
  return hasRepositories ? ["Maven's mirrors and repositories in ~/.m2/settings.xml do not come along."] : [];
}

export function planPackageSettings(
  facts: LaunchFacts<HomeSettings>,
  env: EnvView,
  home: string,
): { files: PlannedFile[]; warnings: string[] } {
  const { join } = pathsOf(facts.host);
  const recordPath = facts.profile.home === "persistent" ? join(home, "..", RECORD) : undefined;
  const record = parseJson(recordPath && facts.read(recordPath));
  const carried: Table = {};
  const files: PlannedFile[] = [];
  const warnings = mavenWarnings(facts);

  for (const file of settingsFilesOf(facts.host)) {
    const sources = file.sources.flatMap((path) => readSource(facts, env, file, path));
    warnings.push(...sources.flatMap((source) => source.warnings));
    const now = sources.reduce<Table>((sum, { table }) => (isEmpty(sum) ? table : merged(sum, table)), {});
    const last = record.version === RECORD_VERSION ? valueAt(record, "files", file.target) : undefined;
    if (isEmpty(now) && last === undefined) continue;
    if (!isEmpty(now)) carried[file.target] = now;
    const content = (existing = ""): string => withSettings(existing, file.format, last, now);
    files.push({ path: join(home, file.target), content });
  }
  if (recordPath && files.length > 0) {
    files.push({ path: recordPath, content: () => JSON.stringify({ version: RECORD_VERSION, files: carried }) });
  }
  return { files, warnings };
}
