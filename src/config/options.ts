import { UserError } from "../base/errors";
import { isGlob } from "../base/glob";
import { getVariable, type Host, VARIABLE_NAME } from "../base/host";
import type { CoreSettings, SettingsPatch } from "../policy/core-settings";
import type { Layer } from "../policy/profile";

/** The launch options, as commander names them. Those of the protections come along under their own names. */
export interface LaunchOptions {
  readonly profile?: string;
  readonly config?: string;
  readonly agentConfig?: string;
  /** False with `--no-project`. */
  readonly project?: boolean;
  readonly agent?: string;
  readonly pass?: readonly string[];
  readonly drop?: readonly string[];
  readonly set?: readonly string[];
  readonly agentKey?: CoreSettings["agent_key"];
}

/** Some of the settings `Own`, and of a group among them some of its members. */
type PartialSettings<Own> = { readonly [Key in keyof Own]?: Partial<Own[Key]> };

/** A protection's flag, which sets some of that protection's settings, `Own`, in the effective profile. */
export interface SettingOption<Own = unknown> {
  /** Without its dashes. */
  readonly name: string;
  /** What help calls its value. A switch has none. */
  readonly argument?: string;
  readonly choices?: readonly string[];
  readonly description: string;
  /** It can be given several times, or with commas. `toSettings` then gets a list of strings. */
  readonly isList?: boolean;
  /** For a switch: what `--no-NAME` does. It has no such form if this is left out. */
  readonly negated?: string;
  /** Declare the parameter as `boolean` for a switch, and otherwise as `string` or one of `choices`. */
  toSettings(value: unknown): PartialSettings<Own>;
}

/** Spaces separate too: PowerShell hands `A,B` on as `A B` when it goes through a script. */
export function namesIn(lists: readonly string[], flag: string): string[] {
  const names = lists.flatMap((list) => list.split(/[,\s]/)).filter(Boolean);
  if (names.every((name) => VARIABLE_NAME.test(name))) return names;
  throw new UserError(`${flag} takes names, separated by commas.`, "To give a variable a value, use --set NAME=VALUE.");
}

function assignment(text: string): [string, string] {
  const [name = "", value] = text.split(/=(.*)/s);
  if (value !== undefined && VARIABLE_NAME.test(name)) return [name, value];
  throw new UserError("--set takes NAME=VALUE.", "To pass a variable that is already set, use --pass NAME.");
}

const layer = (source: string, settings: SettingsPatch): Layer => ({ settings, source: () => source });

export function optionLayers(known: readonly SettingOption[], given: LaunchOptions): Layer[] {
  return known.flatMap((option) => {
    const key = option.name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
    const value: unknown = Reflect.get(given, key);
    return value === undefined
      ? []
      : layer(`--${value === false ? "no-" : ""}${option.name}`, option.toSettings(value));
  });
}

/** What the environment and the flags add to the policy's own settings, weakest first. */
export function coreOverrides(host: Host, options: LaunchOptions): Layer[] {
  const passed = namesIn([getVariable(host, "ENVGATE_PASS_ENV") ?? ""], "ENVGATE_PASS_ENV");
  if (passed.some(isGlob)) throw new UserError("ENVGATE_PASS_ENV takes exact names.", "For a glob, use --pass.");
  return [
    layer("ENVGATE_PASS_ENV", { pass: passed.length > 0 ? passed : undefined }),
    layer("--pass", { pass: options.pass && namesIn(options.pass, "--pass") }),
    layer("--drop", { drop: options.drop && namesIn(options.drop, "--drop") }),
    layer("--set", { env: Object.fromEntries((options.set ?? []).map(assignment)) }),
    layer("--agent-key", { agent_key: options.agentKey }),
  ];
}
