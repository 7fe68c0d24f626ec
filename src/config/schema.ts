// The one definition of the configuration. docs/config.schema.json is generated from it.
// A message here completes the sentence "KEY must be …", and never quotes the value.
import * as v from "valibot";
import { VARIABLE_NAME } from "../base/host";
import { AGENT_KEY_MODES, AUDIT_MODES, FAIL_MODES, HOME_MODES, INHERIT_MODES } from "../policy/profile";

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

const word = v.pipe(text, v.nonEmpty("a string that is not empty"));
const command = v.pipe(list(text), v.nonEmpty("a list that starts with a program"));
const seconds = v.pipe(
  v.number("a number of seconds"),
  v.gtValue(0, "more than 0 seconds"),
  v.maxValue(86_400, "at most 86400 seconds"),
);
const variables = v.record(variableName, text, "a table");

const secretSource = v.pipe(
  v.strictObject(
    { command: v.optional(command), file: v.optional(word), env: v.optional(variableName) },
    'a source, such as { env = "NAME" }, and never the secret itself',
  ),
  v.check((source) => Object.keys(source).length === 1, "a table with exactly one of command, file and env"),
);
const secrets = v.record(variableName, secretSource, "a table");

const flag = v.boolean("true or false");

const scan = table({
  enabled: v.optional(flag),
  path: described(v.pipe(text, v.trim(), word), 'The scanner; "tirith" if left out'),
  timeout: described(seconds, "How many seconds a scan may take; 10 if left out"),
  fail_mode: described(
    v.pipe(text, v.trim(), v.toLowerCase(), choice(FAIL_MODES)),
    "Whether a command runs when the scanner fails",
  ),
});

const sandbox = table({
  enabled: v.optional(flag),
  read: described(list(word), "More paths that it can read"),
  write: described(list(word), "More paths that it can write"),
  hide: described(list(word), "Paths that it cannot see"),
});

const toolName = v.pipe(
  text,
  v.regex(/^[A-Za-z][\w-]{0,31}$/, "a short name of letters, digits, dashes and underscores"),
);
const tool = table({
  command: described(command, "The stdio MCP server"),
  allow: described(list(word), "The tools that the agent may list and call, as names or globs"),
  env: described(variables, "Its plain settings"),
  secrets: described(secrets, "Its credentials, which the agent never gets"),
  timeout: described(seconds, "How many seconds a call may take; 120 if left out"),
});

const browser = table({
  enabled: v.optional(flag),
  path: described(word, "Chromium or Chrome; looked for if left out"),
});

const profile = table({
  description: described(text, "What this profile is for"),
  extends: described(text, 'The profile that this one adds to; "default" if left out'),
  inherit: described(choice(INHERIT_MODES), "Which inherited variables the child gets"),
  agent_key: described(choice(AGENT_KEY_MODES), "What happens to the agent's own sign-in"),
  home: described(choice(HOME_MODES), "Whether the child gets a home of its own"),
  audit: described(choice(AUDIT_MODES), "Whether launches are logged, and whether they must be"),
  git_helpers: described(list(word), "git credential helpers that may enter a separate home"),
  pass: described(list(pattern), "Names or globs to keep. Only an exact name passes a credential"),
  drop: described(list(pattern), "Names or globs to withhold"),
  env: described(variables, "Literal values to set"),
  secrets: described(secrets, "Values that are resolved at launch and never stored"),
  path_prepend: described(list(word), "Folders to put at the front of PATH"),
  program: described(word, 'The POSIX shell that runs init_script; "sh" if left out'),
  args: described(list(text), 'Its arguments before the script; ["-c"] if left out'),
  init_script: described(text, "Shell commands whose exports the child gets"),
  init_timeout: described(seconds, "How many seconds init_script may take; 30 if left out"),
  watch: described(list(word), "Files whose change makes init_script run again"),
  scan: described(scan, "Scanning each shell command before it runs"),
  sandbox: described(sandbox, "A boundary that the kernel enforces"),
  tools: described(v.record(toolName, tool, "a table"), "MCP servers that run outside the agent"),
  browser: described(browser, "A browser behind the same gate"),
});

export const configSchema = table({
  default_profile: described(text, "The profile to use when none is chosen"),
  profiles: described(v.record(profileName, profile, "a table"), "Profiles by name"),
});

export type Config = v.InferOutput<typeof configSchema>;

const bindingKeys = {
  id: v.optional(text),
  shell_profile: v.optional(text),
  disabled: v.optional(flag),
};

export const bindingSchema = table({
  ...bindingKeys,
  path: v.pipe(text, v.regex(/^(~$|~?[\\/]|[A-Za-z]:[\\/])/, "an absolute path, or start with ~/")),
  profile: v.optional(text),
});

// WebCodex's files have keys that are none of envgate's business, its token among them. `v.object` leaves them out.
export const webcodexBindingSchema = v.object({ ...bindingKeys, path: word }, "a table");

const webcodexShellKeys = {
  program: v.optional(word),
  args: v.optional(list(text)),
  env: v.optional(variables),
  init_script: v.optional(text),
};
const webcodexProfile = v.object({ ...webcodexShellKeys, description: v.optional(text) }, "a table");
const webcodexShell = v.object(
  {
    ...webcodexShellKeys,
    default_profile: v.optional(text),
    path_prepend: v.optional(list(word)),
    profiles: v.optional(v.record(word, webcodexProfile, "a table")),
  },
  "a table",
);

export const webcodexSchema = v.object(
  {
    projects_dir: v.optional(word),
    shell: v.optional(webcodexShell),
    profiles: v.optional(v.never("read with --config, since this is envgate's own format")),
  },
  "a table",
);
