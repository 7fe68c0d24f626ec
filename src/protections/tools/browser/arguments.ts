// Checks a call's arguments before it is sent to the browser.

import { type Arguments, GateError, type Tool } from "../gate/spec";
import { checkKeys } from "./keys";
import { BROWSER_ARGUMENTS } from "./tool-list";

const READS = ["browser_snapshot", "browser_find", "browser_take_screenshot", "browser_wait_for"];
const FIELD_ARGUMENTS = ["element", "target", "name", "type", "value"];
const TARGETS = ["target", "startTarget", "endTarget"];

const TARGET_HELP = "An element's ref, such as e5, from browser_snapshot or browser_find";
const HELP: Record<string, string> = {
  ...Object.fromEntries(TARGETS.map((name) => [name, TARGET_HELP])),
  url: "A whole http:// or https:// URL",
  paths: "Files inside the project",
};

/** Playwright's schema without the arguments that are not offered, and with help that fits those that are. */
function restrictSchema(schema: object, offered: readonly string[]): object {
  const { properties = {}, required } = schema as Tool["inputSchema"];
  const kept = Object.entries(properties)
    .filter(([name]) => offered.includes(name))
    .map(([name, property]) => {
      if ("items" in property && name === "fields") {
        return [name, { ...property, items: restrictSchema(Object(property.items), FIELD_ARGUMENTS) }];
      }
      return [name, HELP[name] ? { ...property, description: HELP[name] } : property];
    });
  return { ...schema, properties: Object.fromEntries(kept), required: required?.filter((it) => offered.includes(it)) };
}

export const describeTool = (tool: Tool): Tool => ({
  ...tool,
  ...(tool.name === "browser_drop" && { description: "Drop files onto an element, as if dragged from outside." }),
  inputSchema: { ...restrictSchema(tool.inputSchema, BROWSER_ARGUMENTS[tool.name] ?? []), type: "object" },
  annotations: { ...tool.annotations, readOnlyHint: READS.includes(tool.name) },
});

function refuseUnknown(args: Arguments, known: readonly string[]): void {
  if (Object.keys(args).every((name) => known.includes(name))) return;
  throw new GateError("BAD_ARGUMENT", `it takes ${known.length > 0 ? `only ${known.join(", ")}` : "no arguments"}`);
}

const fieldsOf = ({ fields }: Arguments): Arguments[] => (Array.isArray(fields) ? fields.map(Object) : []);

/** The elements that a call names. A selector would match on any page, so only refs are taken. */
export function refsIn(args: Arguments): string[] {
  return [args, ...fieldsOf(args)]
    .flatMap((holder) => TARGETS.filter((name) => name in holder).map((name) => holder[name]))
    .map((target) => {
      if (typeof target === "string" && /^(f\d+)?e\d+$/.test(target)) return target;
      throw new GateError("BAD_ARGUMENT", "a target is a ref, such as e5, from browser_snapshot or browser_find");
    });
}

/** Returns the normalized URL, so that the browser cannot parse it differently. */
function webUrl(url: unknown): string {
  const parsed = typeof url === "string" && URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.protocol === "http:" || parsed?.protocol === "https:") return parsed.href;
  throw new GateError("URL_REFUSED", "only whole http:// and https:// URLs open");
}

export function checkArguments(name: string, args: Arguments): Arguments {
  refuseUnknown(args, BROWSER_ARGUMENTS[name] ?? []);
  for (const field of fieldsOf(args)) refuseUnknown(field, FIELD_ARGUMENTS);
  checkKeys(args);
  return "url" in args ? { ...args, url: webUrl(args.url) } : args;
}
