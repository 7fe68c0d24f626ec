import { toJsonSchema } from "@valibot/to-json-schema";
import { buildProgram } from "../src/commands/program";
import { configSchema } from "../src/config/schema";
import { ALL_SETTINGS } from "../src/launch/profile";
import { SHELLS } from "../src/report/completions/shells";
import { completionTable } from "../src/report/completions/table";

/** The committed files that come from the code, by path. */
export function generatedFiles(): Record<string, string> {
  const schema = {
    title: "envgate configuration",
    ...toJsonSchema(configSchema(ALL_SETTINGS), { ignoreActions: ["check"], typeMode: "output" }),
  };
  const table = completionTable(buildProgram());
  return {
    "docs/config.schema.json": `${JSON.stringify(schema, null, 2)}\n`,
    ...Object.fromEntries(SHELLS.map(({ file, script }) => [`completions/${file}`, script(table)])),
  };
}
