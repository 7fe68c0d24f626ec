// Checks a caller's arguments. Plain JavaScript has no types to catch a slip that would leave a protection off.
// A message names the argument and never quotes its value, which may be a secret.
import { UserError } from "../base/errors";
import { isShowableName } from "../policy/detect/name-shape";

/** A list of choices stands for a string that is one of them. */
export type OptionType = "string" | "boolean" | "strings" | "names" | "ports" | "variables" | readonly string[];

export type OptionTypes<Options> = { readonly [Name in keyof Options]-?: OptionType };

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice("[object ".length, -1);

function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const kind =
    typeof value === "object" ? tagOf(value).replace(/^(Array|Object)$/, (it) => it.toLowerCase()) : typeof value;
  return `${/^[aeio]/i.test(kind) ? "an" : "a"} ${kind}`;
}

const wrongType = (what: string, expected: string, value: unknown, remedy: string): UserError =>
  new UserError(`${what} must be ${expected}, not ${kindOf(value)}.`, remedy);

function entriesOf(what: string, value: unknown): [string, unknown][] {
  if (tagOf(value) === "Object") return Object.entries(value as object);
  const remedy = value instanceof Map ? "Convert it with Object.fromEntries()." : "Write it as { name: value }.";
  throw wrongType(what, "a plain object", value, remedy);
}

export function checkVariables(what: string, variables: unknown): void {
  for (const [name, value] of entriesOf(what, variables)) {
    if (value === undefined || typeof value === "string") continue;
    const which = isShowableName(name) ? `${what}.${name}` : `each value in ${what}`;
    throw wrongType(which, "a string", value, "Convert it with String(), or leave it out.");
  }
}

function checkList(what: string, type: "strings" | "names" | "ports", list: unknown): void {
  if (!Array.isArray(list)) throw wrongType(what, "an array", list, "Wrap it in [].");
  const expected = type === "ports" ? "number" : "string";
  for (const [index, entry] of list.entries()) {
    if (typeof entry !== expected)
      throw wrongType(`${what}[${index}]`, `a ${expected}`, entry, "Convert it, or leave it out.");
    if (type === "names" && /[\s=,]/.test(entry))
      throw new UserError(`${what}[${index}] must be one name or glob.`, "Give each name an entry of its own.");
  }
}

function checkOption(what: string, type: OptionType, value: unknown): void {
  if (typeof type !== "string") {
    if (type.some((choice) => choice === value)) return;
    throw new UserError(`${what} must be one of ${type.join(", ")}.`, "Choose one, or leave it out.");
  }
  if (type === "variables") checkVariables(what, value);
  else if (type !== "string" && type !== "boolean") checkList(what, type, value);
  else if (typeof value !== type) throw wrongType(what, `a ${type}`, value, "Convert it, or leave it out.");
}

export function checkOptions(caller: string, options: unknown, types: Readonly<Record<string, OptionType>>): void {
  for (const [name, value] of entriesOf(`${caller}'s options`, options)) {
    const type = Object.hasOwn(types, name) ? types[name] : undefined;
    if (!type) {
      const which = isShowableName(name) ? `"${name}"` : "of that name";
      throw new UserError(
        `${caller} has no option ${which}; it has ${Object.keys(types).join(", ")}.`,
        "Check the spelling.",
      );
    }
    if (value !== undefined && value !== null) checkOption(`${caller}'s ${name}`, type, value);
  }
}
