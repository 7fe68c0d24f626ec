// A profile's settings as rows: sanitised for `profile show`, and in full for the review before an approval.

import { asList, valueAt } from "../base/data";
import { shellWord } from "../base/quote";
import { count, printable } from "../base/text";
import { classify, holdsSecret, secretParts } from "../policy/detect/classify";
import { maskValues } from "../policy/detect/mask";
import { isRandom } from "../policy/detect/value-shape";
import { type Layer, type Profile, settingsOf } from "../policy/profile";
import type { SecretSource, Setting, SettingTable } from "../policy/setting";

/** Each setting with its dotted key. A list of arguments and a secret's source are single settings. */
export function flatten(table: object, prefix = ""): [string, unknown][] {
  return Object.entries(table).flatMap(([key, value]): [string, unknown][] => {
    const isTable =
      typeof value === "object" && value !== null && !Array.isArray(value) && !prefix.endsWith("secrets.");
    return isTable ? flatten(value, `${prefix}${key}.`) : [[prefix + key, value]];
  });
}

const ENV_KEY = /^(tools\.[^.]+\.)?env\./;
const isSecretKey = (key: string): boolean => /^(tools\.[^.]+\.)?secrets\./.test(key);

/** Where a secret is sent matters as much as where it comes from. */
function hostsOf(source: unknown): string {
  const hosts = valueAt(source, "hosts");
  return Array.isArray(hosts) ? `, sent to ${hosts.join(", ")}` : "";
}

/** Names, counts and programs: never an `env` value, a script's body or a command's arguments. */
export function sanitised(key: string, value: unknown): unknown {
  if (ENV_KEY.test(key)) return "(set)";
  if (key === "init_script") return value ? count(String(value).trim().split("\n").length, "line") : "none";
  if (key === "args") return (value as string[]).map((arg) => (/^--?[a-z]+$/i.test(arg) ? arg : "…")).join(" ");
  if (key.endsWith(".command")) return (value as string[])[0];
  if (!isSecretKey(key)) return value;
  const { command, env } = value as SecretSource;
  if (command) return `from the command ${command[0]?.split(" ")[0]}${hostsOf(value)}`;
  return `${env ? `from the variable ${env}` : "from a file"}${hostsOf(value)}`;
}

/** Only inert characters are masked, so that no code can hide from a review by posing as a secret. */
function maskLiterals(text: string): string {
  const random = text.match(/[\w+/=-]{32,}/g)?.filter((run) => isRandom(run)) ?? [];
  const inert = [...secretParts(text).filter((part) => part !== text.trim()), ...random];
  return maskValues(
    text,
    inert.filter((part) => /^([\w.+/=!@#%^*~:-]|\$(?=\w))+$/.test(part) && !text.includes(`.${part}`)),
  );
}

const commandLine = (words: readonly string[]): string => maskLiterals(`${words.map(shellWord).join(" ")}`);

function reviewed(key: string, value: unknown): string {
  if (ENV_KEY.test(key)) {
    const text = String(value);
    if (!holdsSecret(classify(key.replace(ENV_KEY, ""), text))) return `sets ${key.replace(/^env\./, "")}=${text}`;
    const masked = maskLiterals(text);
    return `sets ${key.replace(/^env\./, "")}=${masked === text && !/[\s{]|^[-./~]/.test(text) ? "[secret]" : masked}`;
  }
  if (isSecretKey(key)) {
    const { command, file, env } = value as SecretSource;
    const from = command ? `runs ${commandLine(command)}` : `reads ${file ?? `$${env}`}`;
    return `${from} for ${key.replace(/^secrets\./, "")}${hostsOf(value)}`;
  }
  if (key === "pass") return `passes ${(value as string[]).join(", ")}`;
  if (key.endsWith(".command")) return `runs ${commandLine(value as string[])} as ${key.slice(0, -".command".length)}`;
  return `${key} = ${Array.isArray(value) ? commandLine(value) : value}`;
}

/** The declaration of a dotted key, if it has one of its own. */
function settingAt(settings: SettingTable, key: string): Setting | undefined {
  const [first = "", ...rest] = key.split(".");
  const setting = settings[first];
  return rest.length === 0 ? setting : setting?.members && settingAt(setting.members, rest.join("."));
}

function loosening(key: string, setting: Setting | undefined, was: unknown, now: unknown): string | undefined {
  if (isSecretKey(key) && was === undefined) return `${key} is resolved`;
  const order = setting?.strictestFirst;
  if (order && order.indexOf(now) > order.indexOf(was)) return `${key} goes from ${was} to ${now}`;
  const gained = asList(now).filter((it) => !asList(was).includes(it));
  if (setting?.loosenedBy === "adding" && gained.length > 0) return `${key} gains ${gained.join(", ")}`;
  const lost = asList(was).filter((it) => !asList(now).includes(it));
  if (setting?.loosenedBy === "removing" && lost.length > 0) return `${key} loses ${lost.join(", ")}`;
  return undefined;
}

/** Each way in which `after` is less strict than `before`. */
export function looseningOf(settings: SettingTable, before: Profile, after: Profile): string[] {
  const earlier = new Map(flatten(settingsOf(before)));
  const changes = flatten(settingsOf(after)).flatMap(
    ([key, value]) => loosening(key, settingAt(settings, key), earlier.get(key), value) ?? [],
  );
  const opensNetwork = before.traits.hasAllowlist && !after.traits.hasAllowlist;
  return opensNetwork ? [...changes, "network.allow is no longer set, so any host can be reached"] : changes;
}

/** Everything that a file's profile says. Nothing is left out or cut short, since approval covers all of it. */
export function reviewOf(name: string, { settings }: Layer): string[] {
  const lines = flatten(settings).flatMap(([key, value]) => {
    if (key === "description") return [];
    if (Array.isArray(value) && value.length === 0) return [`${key} = []`];
    if (key !== "init_script") return [reviewed(key, value)];
    return [
      "runs this script:",
      ...maskLiterals(`${value}\n`)
        .trimEnd()
        .split("\n")
        .map((line) => `  | ${line.replaceAll("\t", "  ")}`),
    ];
  });
  return [`profile ${name}`, ...lines.map((line) => `  ${line}`)].map(printable);
}

/** A file's `[doctor]` table, in full. */
export function reviewOfDoctor(doctor?: Readonly<Record<"ignore" | "skip", readonly string[]>>): string[] {
  const { ignore = [], skip = [] } = doctor ?? {};
  const lines = [
    ...(ignore.length > 0 ? [`  doctor.ignore accepts ${ignore.join(", ")}`] : []),
    ...(skip.length > 0 ? [`  doctor.skip turns off ${skip.join(", ")}`] : []),
  ];
  return lines.length > 0 ? ["hides findings of the doctor:", ...lines.map(printable)] : [];
}
