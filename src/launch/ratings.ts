import type { LaunchFacts } from "../protections/facts";
import type { Rating } from "../report/explain";

/** `explain` lists the protections that hide credentials first, and any other after them. */
const LISTED_FIRST = ["environment", "home", "broker", "sandbox"];

function rateFilter({ profile }: LaunchFacts, canNamesReturn: boolean): Rating {
  const id = "environment";
  if (profile.inherit === "all") return { id, strength: "off", reason: "this profile inherits everything" };
  if (profile.traits.isConfined)
    return { id, strength: "enforced", reason: "filtered, and other processes are out of sight" };
  if (canNamesReturn) return { id, strength: "advisory", reason: "filtered, but a file sets withheld names again" };
  return { id, strength: "advisory", reason: "filtered, but it can still read your files and other processes" };
}

function rateAllowing({ confinement }: LaunchFacts): Rating {
  const id = "allow";
  if (confinement) return { id, strength: "enforced", reason: "the agent cannot allow itself, or keep its changes" };
  return { id, strength: "advisory", reason: "refused to the agent, but it can write envgate's state" };
}

function position({ id }: Rating): number {
  return LISTED_FIRST.includes(id) ? LISTED_FIRST.indexOf(id) : LISTED_FIRST.length;
}

/** The filter's rating and the protections'. Nothing is enforced where the boundary cannot be had. */
export function allRatings(facts: LaunchFacts, contributed: readonly Rating[], canNamesReturn: boolean): Rating[] {
  const ratings = [rateFilter(facts, canNamesReturn), ...contributed, rateAllowing(facts)].sort(
    (a, b) => position(a) - position(b),
  );
  if (facts.confinement) return ratings;
  return ratings.map((it) =>
    it.strength === "enforced" ? { id: it.id, strength: "off", reason: "the sandbox cannot be had here" } : it,
  );
}
