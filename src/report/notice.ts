import { typedWord } from "../base/quote";
import { listOf } from "../base/text";
import type { Decision } from "../policy/decision";
import { grantFlagsFor, isGranted } from "../policy/grant-remedy";

const MOST_NAMED = 30;

/** The one line that `run` prints. Silence would send people and models after the wrong cause. */
export function withheldNotice(decisions: readonly Decision[], profileFromFlag?: string): string | undefined {
  const names = decisions
    .filter((it) => it.withheld && it.class !== "plain" && it.action !== "broker" && !isGranted(it))
    .map((it) => it.name);
  if (names.length === 0) return undefined;
  const flags = grantFlagsFor(names);
  const lend = flags.length > 0 ? `to lend one: ${flags.join(" ")}; ` : "";
  const profile = profileFromFlag === undefined ? "" : ` -p ${typedWord(process.platform, profileFromFlag)}`;
  // Behind a shim, a bare flag would go to the agent.
  const pass = "to pass one: envgate run --pass NAME";
  return `withheld ${listOf(names, MOST_NAMED)} (why: envgate explain${profile} NAME; ${lend}${pass})`;
}
