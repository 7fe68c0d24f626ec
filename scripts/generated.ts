import { toJsonSchema } from "@valibot/to-json-schema";
import { configSchema } from "../src/config/schema";

/** The committed files that come from the code, by path. */
export function generatedFiles(): Record<string, string> {
  const schema = { title: "envgate configuration", ...toJsonSchema(configSchema, { ignoreActions: ["check"] }) };
  return { "docs/config.schema.json": `${JSON.stringify(schema, null, 2)}\n` };
}
