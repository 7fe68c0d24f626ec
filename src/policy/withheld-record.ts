// What a launch tells `explain` inside it: which names it withheld, and which launches outside it did.
// Names are stored as checksums, so that `env | grep NAME` still finds nothing and no name's text reaches the model.
import { getVariable, type Host, nameKey } from "../base/host";
import type { Decision } from "./decision";
import { isShapedPlaceholder, WITHHELD_FILLER } from "./detect/value-shape";
import { isGranted } from "./grant-remedy";

export const WITHHELD_VARIABLE = "ENVGATE_WITHHELD";

const VERSION = "1";
const MOST_NAMES = 256;
const MOST_LAUNCHES = 4;
const LONGEST_PROFILE = 64;

/** How the placeholders of the broker, the grants and the bound secrets start. */
const PLACEHOLDER = /^envgate[-_:]/;

const CAUSES = {
  c: "credential",
  d: "dropped",
  b: "brokered",
  g: "granted",
  o: "own",
  u: "undecodable",
  p: "plain",
} as const;
const LEVELS = ["filter", "mask", "guard", "sandbox"] as const;

export type Cause = (typeof CAUSES)[keyof typeof CAUSES];
export type Level = (typeof LEVELS)[number];

export interface OuterLaunch {
  /** Undefined if its name could not be recorded. */
  readonly profile: string | undefined;
  readonly level: Level;
  /** A cause's letter and a name's checksum, or `+` in place of those that did not fit. */
  readonly entries: readonly string[];
}

export interface OuterWithholding {
  readonly launch: OuterLaunch;
  readonly cause: Cause;
  /** It is the launch that this process runs in, and not one outside that. */
  readonly isNearest: boolean;
}

/** 32-bit FNV-1a. It hides nothing, and spares a launch the loading of node:crypto. */
function checksum(platform: string, name: string): number {
  const key = nameKey(platform, name);
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

const isRecordable = (profile: string): boolean => profile.length <= LONGEST_PROFILE && /^\w[\w.-]*$/.test(profile);

/** Outermost first. Any program can set the variable, so whatever is not well formed is left out. */
export function outerLaunches(host: Host): OuterLaunch[] {
  const [version, ...launches] = (getVariable(host, WITHHELD_VARIABLE) ?? "").split(" / ");
  if (version !== VERSION) return [];
  return launches.slice(-MOST_LAUNCHES).flatMap((text) => {
    const [levelWord, profile = "", ...words] = text.split(" ");
    const level = LEVELS.find((it) => it === levelWord);
    const entries = words.filter((word) => /^([a-z]\d{1,10}|\+)$/.test(word)).slice(0, MOST_NAMES + 1);
    return level ? { level, profile: isRecordable(profile) ? profile : undefined, entries } : [];
  });
}

/** The outermost launch that withheld this name, unless the name has been given a real value since. */
export function withheldOutside(host: Host, name: string): OuterWithholding | undefined {
  const value = getVariable(host, name)?.trim();
  const looksReal =
    value && !PLACEHOLDER.test(value) && !isShapedPlaceholder(value) && !value.includes(WITHHELD_FILLER);
  const launches = outerLaunches(host);
  const sum = checksum(host.platform, name);
  for (const launch of launches) {
    const found = Object.entries(CAUSES).find(([letter]) => launch.entries.includes(`${letter}${sum}`));
    // A grant's placeholder for a hexadecimal token has no mark, and so looks real.
    if (found && (!looksReal || found[0] === "g"))
      return { launch, cause: found[1], isNearest: launch === launches.at(-1) };
  }
  return undefined;
}

export const isCutShort = ({ entries }: OuterLaunch): boolean => entries.includes("+");

function letterOf(decision: Decision): keyof typeof CAUSES {
  const rules = [decision, ...decision.beat].map(({ rule }) => rule);
  if (decision.class === "own" || rules.includes("launch-setting")) return "o";
  if (isGranted(decision)) return "g";
  if (rules.includes("undecodable")) return "u";
  if (rules.includes("drop-exact")) return "d";
  if ([decision, ...decision.beat].some(({ action }) => action === "broker")) return "b";
  return decision.class === "plain" ? "p" : "c";
}

/** A plain variable that envgate sets to something else, such as HOME, is there to be seen. */
const isMissed = (it: Decision): boolean =>
  it.withheld && it.rule !== "launch-marker" && (it.action !== "set" || it.class !== "plain");

/** The variable's value for a child. Undefined for a filter that withholds nothing and has no launch outside it. */
export function withheldRecord(
  host: Host,
  launch: Pick<OuterLaunch, "level"> & { readonly profile: string },
  decisions: readonly Decision[],
): string | undefined {
  const missed = decisions.filter((it) => isMissed(it) && it.name !== WITHHELD_VARIABLE);
  const outer = outerLaunches(host);
  if (missed.length === 0 && outer.length === 0 && launch.level === "filter") return undefined;
  const credentialsFirst = missed.toSorted((a, b) => Number(a.class === "plain") - Number(b.class === "plain"));
  const entries = credentialsFirst.slice(0, MOST_NAMES).map((it) => letterOf(it) + checksum(host.platform, it.name));
  if (missed.length > MOST_NAMES) entries.push("+");
  // The outermost launches are kept, since it is they that had the user's credentials.
  const launches = [...outer.slice(0, MOST_LAUNCHES - 1), { ...launch, entries }];
  const textOf = ({ level, profile = "", entries }: OuterLaunch): string =>
    [level, isRecordable(profile) ? profile : "?", ...entries].join(" ");
  return [VERSION, ...launches.map(textOf)].join(" / ");
}
