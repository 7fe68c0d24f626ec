import { typedWord } from "../base/quote";
import { listOf } from "../base/text";
import type { Decision } from "../policy/decision";
import { grantsFor, isGranted } from "../policy/grant-remedy";

const MOST_NAMED = 30;
const MOST_REPEATED = 3;

const withheldNames = (decisions: readonly Decision[]): string[] =>
  decisions
    .filter((it) => it.withheld && it.class !== "plain" && it.action !== "broker" && !isGranted(it))
    .map((it) => it.name);

/** The one line that `run` prints. Silence would send people and models after the wrong cause. */
export function withheldNotice(
  decisions: readonly Decision[],
  profileFromFlag?: string,
  usesFlags = false,
): string | undefined {
  const names = withheldNames(decisions);
  if (names.length === 0) return undefined;
  const grants = grantsFor(names);
  const toLend = usesFlags ? grants.map((it) => `--grant ${it}`) : ["envgate allow", ...grants];
  const lend = grants.length > 0 ? `to lend one: ${toLend.join(" ")}; ` : "";
  const profile = profileFromFlag === undefined ? "" : ` -p ${typedWord(process.platform, profileFromFlag)}`;
  const pass = `to pass one: envgate ${usesFlags ? "run --pass" : "allow"} NAME`;
  return `withheld ${listOf(names, MOST_NAMED)} (why: envgate explain${profile} NAME; ${lend}${pass})`;
}

/** In place of a notice that the last launch in this project printed too. */
export const repeatedNotice = (decisions: readonly Decision[]): string =>
  `withheld ${listOf(withheldNames(decisions), MOST_REPEATED)} (as last time)`;
