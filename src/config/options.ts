import { UserError } from "../policy/errors";
import { isGlob } from "../policy/glob";
import { getVariable, type Host, VARIABLE_NAME } from "../policy/host";
import type { Layer, Settings } from "../policy/profile";

/** The launch options, as commander names them. */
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
  readonly agentKey?: Settings["agent_key"];
  readonly home?: Settings["home"];
}

export function namesIn(lists: readonly string[], flag: string): string[] {
  const names = lists.flatMap((list) => list.split(",").map((name) => name.trim())).filter(Boolean);
  if (names.every((name) => VARIABLE_NAME.test(name))) return names;
  throw new UserError(`${flag} takes names, separated by commas.`, "To give a variable a value, use --set NAME=VALUE.");
}

function assignment(text: string): [string, string] {
  const [name = "", value] = text.split(/=(.*)/s);
  if (value !== undefined && VARIABLE_NAME.test(name)) return [name, value];
  throw new UserError("--set takes NAME=VALUE.", "To pass a variable that is already set, use --pass NAME.");
}

/** What the environment and the flags add to the effective profile, weakest first. */
export function overridesFrom(host: Host, options: LaunchOptions): Layer[] {
  const passed = namesIn([getVariable(host, "ENVGATE_PASS_ENV") ?? ""], "ENVGATE_PASS_ENV");
  if (passed.some(isGlob)) throw new UserError("ENVGATE_PASS_ENV takes exact names.", "For a glob, use --pass.");
  const layer = (source: string, settings: Layer["settings"]): Layer => ({ settings, source: () => source });
  return [
    layer("ENVGATE_PASS_ENV", { pass: passed }),
    layer("--pass", { pass: namesIn(options.pass ?? [], "--pass") }),
    layer("--drop", { drop: namesIn(options.drop ?? [], "--drop") }),
    layer("--set", { env: Object.fromEntries((options.set ?? []).map(assignment)) }),
    layer("--agent-key", { agent_key: options.agentKey }),
    layer("--home", { home: options.home }),
  ];
}
