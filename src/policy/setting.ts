// How a profile's setting is declared. Its type, its validation, its default and its JSON schema all come from there.
// A message here completes the sentence "KEY must be …", and never quotes the value.
import * as v from "valibot";
import { VARIABLE_NAME } from "../base/host";

/** What the review of a project's file needs, to tell that the file makes a profile less strict. */
export interface Strictness {
  /** For a choice: its values, from the strictest down. */
  readonly strictestFirst?: readonly unknown[];
  /** For a list: which change makes it less strict. */
  readonly loosenedBy?: "adding" | "removing";
}

export interface Setting<Value = unknown> extends Strictness {
  /** Validates what a file says. A file may leave any setting out. */
  readonly schema: v.GenericSchema;
  readonly default: Value;
  /** The settings of a group such as `[scan]`. */
  readonly members?: SettingTable;
}

/** Settings by their keys in the configuration file. */
export type SettingTable = Readonly<Record<string, Setting>>;

export type SettingsOf<Table extends SettingTable> = { readonly [Key in keyof Table]: Table[Key]["default"] };

const mapTable = <Result>(settings: SettingTable, pick: (setting: Setting) => Result): Record<string, Result> =>
  Object.fromEntries(Object.entries(settings).map(([key, it]) => [key, pick(it)]));

export const schemasOf = (settings: SettingTable): v.ObjectEntries => mapTable(settings, (it) => it.schema);

export const defaultsOf = (settings: SettingTable): Record<string, unknown> => mapTable(settings, (it) => it.default);

export const described = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.optional(v.pipe(schema, v.description(description)));

export const table = <Entries extends v.ObjectEntries>(entries: Entries) => v.strictObject(entries, "a table");

export function setting<Schema extends v.GenericSchema>(
  schema: Schema,
  defaultValue: v.InferOutput<Schema>,
  description: string,
  strictness: Strictness = {},
): Setting<v.InferOutput<Schema>> {
  return { schema: described(schema, description), default: defaultValue, ...strictness };
}

export function group<Members extends SettingTable>(
  description: string,
  members: Members,
): Setting<SettingsOf<Members>> {
  const schema = described(table(schemasOf(members)), description);
  return { schema, default: defaultsOf(members) as SettingsOf<Members>, members };
}

export const choice = <const Options extends readonly string[]>(options: Options) =>
  v.picklist(options, `one of ${options.join(", ")}`);

export const list = <Item extends v.GenericSchema>(item: Item) => v.array(item, 'a list, such as ["a", "b"]');

export const boolean = v.boolean("true or false");

export const text = v.pipe(
  v.string("a string in quotes"),
  v.check((value) => !value.includes("\0"), "free of NUL characters"),
);

export const nonEmptyText = v.pipe(text, v.nonEmpty("a string that is not empty"));

export const command = v.pipe(list(text), v.nonEmpty("a list that starts with a program"));

export const seconds = v.pipe(
  v.number("a number of seconds"),
  v.gtValue(0, "more than 0 seconds"),
  v.maxValue(86_400, "at most 86400 seconds"),
);

const variableName = v.pipe(text, v.regex(VARIABLE_NAME, "a name with no spaces and no ="));

export const namePattern = v.pipe(text, v.regex(/^[^\s=,]+$/, "one name or glob, with no spaces, commas or ="));

export const variables = v.record(variableName, text, "a table");

const SOURCES = { command: v.optional(command), file: v.optional(nonEmptyText), env: v.optional(variableName) };
const A_SOURCE = 'a source, such as { env = "NAME" }, and never the secret itself';
const ONE_SOURCE = "a table with exactly one of command, file and env";

const hasOneSource = (source: object): boolean => Object.keys(source).filter((key) => key in SOURCES).length === 1;

const secretSource = v.pipe(
  v.strictObject(SOURCES, A_SOURCE),
  v.check((source) => hasOneSource(source), ONE_SOURCE),
);

export type SecretSource = v.InferOutput<typeof secretSource>;

export const secrets = v.record(variableName, secretSource, "a table");

const A_HOST = "a host such as api.example.com, *.example.com or example.com:8443";

const boundHost = v.pipe(
  text,
  v.regex(/^(\*\.[A-Za-z\d-]+\.)?[A-Za-z\d][A-Za-z\d-]*(\.[A-Za-z\d-]+)*(:[1-9]\d{0,4})?$/, A_HOST),
  v.check((host) => Number(host.split(":")[1] ?? 0) < 65_536, A_HOST),
);

const bindableSource = v.pipe(
  v.strictObject(
    { ...SOURCES, hosts: v.optional(v.pipe(list(boundHost), v.nonEmpty("a list of at least one host"))) },
    A_SOURCE,
  ),
  v.check((source) => hasOneSource(source), ONE_SOURCE),
);

/** The command's own secrets. For one with `hosts`, it gets a placeholder that works at those hosts alone. */
export const bindableSecrets = v.record(variableName, bindableSource, "a table");
