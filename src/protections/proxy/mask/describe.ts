import type { MaskRecipe } from "../../../agents/agent";
import { isSetByUser } from "../../../policy/profile";
import type { Rating } from "../../../report/explain";
import { hasCommand, type LaunchFacts, wantsMask } from "../../facts";
import type { ProxySettings } from "../settings";

/** Starts the reason of a rating for an agent whose requests are not all masked. */
export const IN_PART = "in part";

const PROMISE = "secrets that envgate knows or recognises are masked; it misses some, and a command can transform one";

export function describeMask(
  facts: LaunchFacts<ProxySettings>,
  recipe: MaskRecipe | undefined,
  hasRoutes: boolean,
): { rating: Rating; warnings: string[] } {
  const { profile, recognition } = facts;
  const rated = (strength: Rating["strength"], reason: string, warnings: string[] = []) => ({
    rating: { id: "mask", strength, reason },
    warnings,
  });
  if (!wantsMask(facts)) return rated("off", "requests go to the model as they are");
  if (!hasCommand(facts)) return rated("advisory", PROMISE);
  if (!recognition) {
    // The guard is of use round any command, so the mask that it implies is not missed there.
    const warning = "nothing is masked: the command is no known agent. If it is one: --agent NAME";
    return rated("off", "the command is no known agent", profile.mask && isSetByUser(profile, "mask") ? [warning] : []);
  }
  const { id } = recognition.agent;
  const gaps = recipe?.gaps?.join("; ");
  if (!hasRoutes) {
    const cause = gaps || "the broker has no recipe for the way it signs in";
    return rated("off", cause, [`${id}'s requests are not masked: ${cause}. To accept that: --no-mask`]);
  }
  return gaps
    ? rated("advisory", `${IN_PART}: ${gaps}`, [`${id} is masked only in part: ${gaps}.`])
    : rated("advisory", PROMISE);
}
