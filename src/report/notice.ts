import { listOf } from "../base/text";
import type { Decision } from "../policy/decision";

const MOST_NAMED = 30;

/** The one line that `run` prints. Silence would send people and models after the wrong cause. */
export function withheldNotice(decisions: readonly Decision[]): string | undefined {
  const names = decisions
    .filter((it) => it.withheld && it.class !== "plain" && it.action !== "broker")
    .map((it) => it.name);
  if (names.length === 0) return undefined;
  return `withheld ${listOf(names, MOST_NAMED)} (why: envgate explain NAME; to pass one: --pass NAME)`;
}
