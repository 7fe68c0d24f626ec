// The parts from which an agent's `setUp` is put together.

import { merged, type Table } from "../../base/data";
import { UserError } from "../../base/errors";
import type { PlannedFile } from "../../base/planned-file";
import type { AgentSetup } from "../agent";
import { JSON_FORMAT, updatedText } from "./settings-formats";

/** A JSON file with `patch` merged over what is there. The patch may hold a protection, so it is never skipped. */
export const jsonFile = (path: string, patch: Table | ((existing: Table) => Table)): PlannedFile => ({
  path,
  content(text = "") {
    const update = (existing: Table): Table => merged(existing, typeof patch === "function" ? patch(existing) : patch);
    const updated = updatedText(JSON_FORMAT, text, update);
    if (updated !== undefined) return updated;
    throw new UserError(`${path} is not a valid JSON object.`, "Mend or remove it. envgate has not changed it.");
  },
});

export function combineSetups(...parts: (AgentSetup | undefined | false)[]): AgentSetup {
  const setups = parts.filter((part) => typeof part === "object");
  return {
    ...Object.assign({}, ...setups),
    env: Object.assign({}, ...setups.map(({ env }) => env)),
    args: setups.flatMap(({ args }) => args ?? []),
    files: setups.flatMap(({ files }) => files ?? []),
    warnings: setups.flatMap(({ warnings }) => warnings ?? []),
  };
}
