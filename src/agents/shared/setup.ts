// The parts from which an agent's `setUp` is put together.

import { merged, parseJson, type Table } from "../../base/data";
import type { PlannedFile } from "../../base/planned-file";
import type { AgentSetup } from "../agent";

/** A JSON file with `patch` merged over what is there. */
export const jsonFile = (path: string, patch: Table | ((existing: Table) => Table)): PlannedFile => ({
  path,
  content(text) {
    const existing = parseJson(text);
    return `${JSON.stringify(merged(existing, typeof patch === "function" ? patch(existing) : patch), null, 2)}\n`;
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
