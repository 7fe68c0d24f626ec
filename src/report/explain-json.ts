import type { Decision } from "../policy/decision";
import { WITHHELD_VARIABLE } from "../policy/withheld-record";
import type { AskedPlace } from "./explain-place";
import { type AskedVariable, type Explanation, isKeptBack } from "./explanation";

/** What replaces the decision for a name that the new launch would not find in its environment. */
function absence({ isSet, outer, files }: AskedVariable): Partial<Decision> | undefined {
  if (outer) {
    const reason = "a launch that this command runs in withheld it";
    const action = outer.cause === "brokered" && isSet ? "broker" : "drop";
    return { action, rule: "outer-launch", reason, source: WITHHELD_VARIABLE, withheld: true };
  }
  if (isSet) return undefined;
  const [file] = files;
  if (!file) return { rule: "not-set", reason: "it is not set", withheld: false };
  const reason = `it is a key of ${file.path}, where it is ${file.state}`;
  return { rule: "dotenv-key", reason, source: file.path, withheld: files.every(isKeptBack) };
}

function askedJson(asked: AskedVariable): object {
  const { decision, files } = asked;
  const absent = absence(asked);
  const variable = absent ? { ...decision, action: "drop", ...absent, beat: [], ifSet: decision } : decision;
  return files.length > 0 ? { ...variable, files } : variable;
}

/** It lists every variable unless some were asked about. */
export function explanationJson(
  explanation: Explanation,
  asked: readonly AskedVariable[],
  places: readonly AskedPlace[],
): object {
  const { choice, agentId, decisions, refusals } = explanation;
  return {
    version: 1,
    profile: { name: choice.name, reason: choice.reason },
    agent: agentId === undefined ? null : { id: agentId },
    variables: asked.length + places.length > 0 ? asked.map(askedJson) : decisions,
    ...(places.length > 0 && { places }),
    protections: explanation.ratings,
    ...explanation.json,
    scriptPending: explanation.isScriptPending,
    warnings: explanation.warnings,
    refusals: refusals.map(({ message, remedy }) => ({ message, remedy })),
  };
}
