// A profile's settings as rows: sanitised for `profile show`, and in full for the review before an approval.

import { shellWord } from "../base/quote";
import { count, printable } from "../base/text";
import { classify, holdsSecret, secretParts } from "../policy/detect/classify";
import { maskValues } from "../policy/detect/mask";
import { isRandom } from "../policy/detect/value-shape";
import type { Layer, Profile, SecretSource } from "../policy/profile";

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

/** Names, counts and programs: never an `env` value, a script's body or a command's arguments. */
export function sanitised(key: string, value: unknown): unknown {
  if (ENV_KEY.test(key)) return "(set)";
  if (key === "init_script") return value ? count(String(value).trim().split("\n").length, "line") : "none";
  if (key === "args") return (value as string[]).map((arg) => (/^--?[a-z]+$/i.test(arg) ? arg : "…")).join(" ");
  if (key.endsWith(".command")) return (value as string[])[0];
  if (!isSecretKey(key)) return value;
  const { command, env } = value as SecretSource;
  if (command) return `from the command ${command[0]?.split(" ")[0]}`;
  return env ? `from the variable ${env}` : "from a file";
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
    return `${from} for ${key.replace(/^secrets\./, "")}`;
  }
  if (key === "pass") return `passes ${(value as string[]).join(", ")}`;
  if (key.endsWith(".command")) return `runs ${commandLine(value as string[])} as ${key.slice(0, -".command".length)}`;
  return `${key} = ${Array.isArray(value) ? commandLine(value) : value}`;
}

/** The values of each setting that protects, from the strictest down. */
const STRICTNESS: Record<string, readonly unknown[]> = {
  inherit: ["allowlist", "non-secret", "non-admin", "all"],
  agent_key: ["drop", "broker", "pass"],
  home: ["disposable", "persistent", "real"],
  audit: ["required", "on", "off"],
  "sandbox.enabled": [true, false],
  "scan.enabled": [true, false],
  "scan.fail_mode": ["closed", "open"],
};

export function looseningOf(before: Profile, after: Profile): string[] {
  const earlier = new Map(flatten(before));
  const beyond = (list: unknown, other: unknown): string =>
    (list as string[]).filter((it) => !(other as string[]).includes(it)).join(", ");
  return flatten(after).flatMap(([key, value]) => {
    const was = earlier.get(key);
    const order = STRICTNESS[key];
    if (order) return order.indexOf(value) > order.indexOf(was) ? `${key} goes from ${was} to ${value}` : [];
    if (/^(pass|git_helpers|sandbox\.(read|write))$/.test(key) && beyond(value, was))
      return `${key} gains ${beyond(value, was)}`;
    if (/^(drop|sandbox\.hide)$/.test(key) && beyond(was, value)) return `${key} loses ${beyond(was, value)}`;
    return isSecretKey(key) && was === undefined ? `${key} is resolved` : [];
  });
}

/** Everything that a file's profile says. Nothing is left out or cut short, since approval covers all of it. */
export function reviewOf(name: string, { settings }: Layer): string[] {
  const lines = flatten(settings).flatMap(([key, value]) => {
    if (key === "description" || (Array.isArray(value) && value.length === 0 && key !== "args")) return [];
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
