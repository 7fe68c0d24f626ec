import { UserError } from "../base/errors";
import { isGlob } from "../base/glob";
import { getVariable, type Host, isOn, VARIABLE_NAME } from "../base/host";
import { FAIL_MODES, type Layer, type Settings } from "../policy/profile";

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
  readonly scan?: boolean;
  readonly browser?: boolean;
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

function scanOverrides(host: Host): Layer {
  function read<T>(name: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    const text = getVariable(host, name)?.trim();
    const value = text ? parse(text) : undefined;
    if (text && value === undefined) throw new UserError(`${name} must be ${expected}.`, "Mend it or unset it.");
    return value;
  }
  const asSwitch = (text: string): boolean | undefined =>
    /^(0|false|no|off)$/i.test(text) ? false : isOn(text) || undefined;
  const asSeconds = (text: string): number | undefined =>
    /^\d*\.?\d+$/.test(text) && +text > 0 && +text <= 86_400 ? +text : undefined;
  const scan = {
    enabled: read("TIRITH_ENABLED", "true or false", asSwitch),
    path: read("TIRITH_PATH", "a program", (text) => text),
    timeout: read("TIRITH_TIMEOUT", "a positive number of seconds, at most 86400", asSeconds),
    fail_mode: read("TIRITH_FAIL_MODE", "open or closed", (text) =>
      FAIL_MODES.find((mode) => mode === text.toLowerCase()),
    ),
  };
  return { settings: { scan }, source: (key) => key.replace("scan.", "TIRITH_").toUpperCase() };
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
    scanOverrides(host),
    layer("--scan", { scan: { enabled: options.scan } }),
    layer("--browser", { browser: { enabled: options.browser } }),
  ];
}
