// The settings that belong to no protection. Each protection declares its own in its folder.
import {
  bindableSecrets,
  choice,
  list,
  namePattern,
  nonEmptyText,
  type SettingsOf,
  seconds,
  setting,
  text,
  variables,
} from "./setting";

const INHERIT_MODES = ["all", "non-admin", "non-secret", "allowlist"] as const;
export const AGENT_KEY_MODES = ["pass", "broker", "drop"] as const;

export const CORE_SETTINGS = {
  description: setting(text, "", "What this profile is for"),
  inherit: setting(choice(INHERIT_MODES), "non-secret", "Which inherited variables the child gets", {
    strictestFirst: INHERIT_MODES.toReversed(),
  }),
  agent_key: setting(choice(AGENT_KEY_MODES), "pass", "What happens to the agent's own sign-in", {
    strictestFirst: AGENT_KEY_MODES.toReversed(),
  }),
  pass: setting(list(namePattern), [], "Names or globs to keep. Only an exact name passes a credential", {
    loosenedBy: "adding",
  }),
  drop: setting(list(namePattern), [], "Names or globs to withhold", { loosenedBy: "removing" }),
  env: setting(variables, {}, "Literal values to set"),
  secrets: setting(bindableSecrets, {}, "Values that are resolved at launch and never stored"),
  path_prepend: setting(list(nonEmptyText), [], "Folders to put at the front of PATH"),
  program: setting(nonEmptyText, "sh", 'The POSIX shell that runs init_script; "sh" if left out'),
  args: setting(list(text), ["-c"], 'Its arguments before the script; ["-c"] if left out'),
  init_script: setting(text, "", "Shell commands whose exports the child gets"),
  init_timeout: setting(seconds, 30, "How many seconds init_script may take; 30 if left out"),
  watch: setting(list(nonEmptyText), [], "Files whose change makes init_script run again"),
};

export type CoreSettings = SettingsOf<typeof CORE_SETTINGS>;

/** Some of a profile's settings, spelt as in the configuration file. Any other key is a protection's. */
export type SettingsPatch = Partial<CoreSettings> & { readonly [key: string]: unknown };
