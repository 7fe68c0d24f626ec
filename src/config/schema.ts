// The one definition of the configuration. docs/config.schema.json is generated from it.
// A message here completes the sentence "KEY must be …", and never quotes the value.
import * as v from "valibot";
import { VARIABLE_NAME } from "../policy/host";
import { AGENT_KEY_MODES, INHERIT_MODES } from "../policy/profile";

const described = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.optional(v.pipe(schema, v.description(description)));

const choice = <const Options extends readonly string[]>(options: Options) =>
  v.picklist(options, `one of ${options.join(", ")}`);

const text = v.pipe(
  v.string("a string in quotes"),
  v.check((value) => !value.includes("\0"), "free of NUL characters"),
);
const list = <Item extends v.GenericSchema>(item: Item) => v.array(item, 'a list, such as ["a", "b"]');
const table = <Entries extends v.ObjectEntries>(entries: Entries) => v.strictObject(entries, "a table");

const variableName = v.pipe(text, v.regex(VARIABLE_NAME, "a name with no spaces and no ="));
const pattern = v.pipe(text, v.regex(/^[^\s=,]+$/, "one name or glob, with no spaces, commas or ="));
const profileName = v.pipe(
  text,
  v.regex(/^[\w][\w.-]{0,63}$/, "a name of letters, digits, dots, dashes and underscores"),
);

const profile = table({
  description: described(text, "What this profile is for"),
  extends: described(text, 'The profile that this one adds to; "default" if left out'),
  inherit: described(choice(INHERIT_MODES), "Which inherited variables the child gets"),
  agent_key: described(choice(AGENT_KEY_MODES), "What happens to the agent's own sign-in"),
  pass: described(list(pattern), "Names or globs to keep. Only an exact name passes a credential"),
  drop: described(list(pattern), "Names or globs to withhold"),
  env: described(v.record(variableName, text, "a table"), "Literal values to set"),
});

export const configSchema = table({
  default_profile: described(text, "The profile to use when none is chosen"),
  profiles: described(v.record(profileName, profile, "a table"), "Profiles by name"),
});

export type Config = v.InferOutput<typeof configSchema>;
