import * as v from "valibot";
import { UserError } from "../../base/errors";
import { getVariable, type Host, isOn } from "../../base/host";
import type { SettingOption } from "../../config/options";
import type { Layer } from "../../policy/profile";
import { boolean, choice, group, nonEmptyText, type SettingsOf, seconds, setting, text } from "../../policy/setting";

const FAIL_MODES = ["open", "closed"] as const;

export const SCAN_SETTINGS = {
  scan: group("Scanning each shell command before it runs", {
    enabled: setting(boolean, false, "Whether commands are scanned", { strictestFirst: [true, false] }),
    path: setting(v.pipe(text, v.trim(), nonEmptyText), "tirith", 'The scanner; "tirith" if left out'),
    timeout: setting(seconds, 10, "How many seconds a scan may take; 10 if left out"),
    fail_mode: setting(
      v.pipe(text, v.trim(), v.toLowerCase(), choice(FAIL_MODES)),
      "open",
      "Whether a command runs when the scanner fails",
      { strictestFirst: FAIL_MODES.toReversed() },
    ),
  }),
};

export type ScanSettings = SettingsOf<typeof SCAN_SETTINGS>;

export const SCAN_OPTION: SettingOption<ScanSettings> = {
  name: "scan",
  description: "scan each shell command with Tirith before it runs",
  toSettings: (enabled: boolean) => ({ scan: { enabled } }),
};

function parseSwitch(given: string): boolean | undefined {
  if (/^(0|false|no|off)$/i.test(given)) return false;
  return isOn(given) ? true : undefined;
}

function parseSeconds(given: string): number | undefined {
  const amount = Number(given);
  return /^\d*\.?\d+$/.test(given) && v.is(seconds, amount) ? amount : undefined;
}

const parseFailMode = (given: string): string | undefined => FAIL_MODES.find((mode) => mode === given.toLowerCase());

export function tirithVariables(host: Host): Layer {
  function read<Value>(name: string, expected: string, parse: (given: string) => Value | undefined): Value | undefined {
    const given = getVariable(host, name)?.trim();
    if (!given) return undefined;
    const value = parse(given);
    if (value === undefined) throw new UserError(`${name} must be ${expected}.`, "Correct it or unset it.");
    return value;
  }
  const scan = {
    enabled: read("TIRITH_ENABLED", "true or false", parseSwitch),
    path: read("TIRITH_PATH", "a program", String),
    timeout: read("TIRITH_TIMEOUT", "a positive number of seconds, at most 86400", parseSeconds),
    fail_mode: read("TIRITH_FAIL_MODE", "open or closed", parseFailMode),
  };
  return { settings: { scan }, source: (key) => key.replace("scan.", "TIRITH_").toUpperCase() };
}
