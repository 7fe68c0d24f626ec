// The shape of the configuration files. docs/config.schema.json is generated from `configSchema`.
// A message here completes the sentence "KEY must be …", and never quotes the value.
import * as v from "valibot";
import {
  boolean,
  described,
  list,
  namePattern,
  nonEmptyText,
  type SettingTable,
  schemasOf,
  table,
  text,
  variables,
} from "../policy/setting";

const profileName = v.pipe(
  text,
  v.regex(/^[\w][\w.-]{0,63}$/, "a name of letters, digits, dots, dashes and underscores"),
);

const doctor = table({
  ignore: described(list(namePattern), "Variables to accept without granting them, as names or globs"),
  skip: described(list(namePattern), "Checks or groups of checks to skip, as ids or globs"),
});

/** `settings` are those that a profile can have. */
export function configSchema(settings: SettingTable) {
  const profile = table({
    ...schemasOf(settings),
    extends: described(text, 'The profile that this one adds to; "default" if left out'),
  });
  return table({
    default_profile: described(text, "The profile to use when none is chosen"),
    profiles: described(v.record(profileName, profile, "a table"), "Profiles by name"),
    doctor: described(doctor, "What envgate doctor accepts"),
  });
}

const bindingKeys = {
  id: v.optional(text),
  shell_profile: v.optional(text),
  disabled: v.optional(boolean),
};

export const bindingSchema = table({
  ...bindingKeys,
  path: v.pipe(text, v.regex(/^(~$|~?[\\/]|[A-Za-z]:[\\/])/, "an absolute path, or start with ~/")),
  profile: v.optional(text),
});

// WebCodex's files have keys that are none of envgate's business, its token among them. `v.object` leaves them out.
export const webcodexBindingSchema = v.object({ ...bindingKeys, path: nonEmptyText }, "a table");

const webcodexShellKeys = {
  program: v.optional(nonEmptyText),
  args: v.optional(list(text)),
  env: v.optional(variables),
  init_script: v.optional(text),
};
const webcodexProfile = v.object({ ...webcodexShellKeys, description: v.optional(text) }, "a table");
const webcodexShell = v.object(
  {
    ...webcodexShellKeys,
    default_profile: v.optional(text),
    path_prepend: v.optional(list(nonEmptyText)),
    profiles: v.optional(v.record(nonEmptyText, webcodexProfile, "a table")),
  },
  "a table",
);

export const webcodexSchema = v.object(
  {
    projects_dir: v.optional(nonEmptyText),
    shell: v.optional(webcodexShell),
    profiles: v.optional(v.never("read with --config, since this is envgate's own format")),
  },
  "a table",
);
