// The parts from which an agent's `setUp` is put together.

import type { PlannedFile, Setup } from "../policy/agent";
import { merged, parseJson, type Table } from "./data";

/** A JSON file with `patch` merged over what is there. */
export const jsonFile = (path: string, patch: Table | ((existing: Table) => Table)): PlannedFile => ({
  path,
  content(text) {
    const existing = parseJson(text);
    return `${JSON.stringify(merged(existing, typeof patch === "function" ? patch(existing) : patch), null, 2)}\n`;
  },
});

export function combined(...parts: (Setup | undefined | false)[]): Setup {
  const setups = parts.filter((part) => typeof part === "object");
  return {
    ...Object.assign({}, ...setups),
    env: Object.assign({}, ...setups.map(({ env }) => env)),
    args: setups.flatMap(({ args }) => args ?? []),
    files: setups.flatMap(({ files }) => files ?? []),
  };
}
