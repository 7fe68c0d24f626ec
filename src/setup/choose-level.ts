import { UserError } from "../base/errors";
import type { Host } from "../base/host";
import { hasSandbox, wslAdvice } from "../base/platform-advice";
import { hasOwnHome, isSetByUser, type Profile } from "../policy/profile";
import { LEVELS, type Level, levelOf } from "./levels";
import { obstacleTo } from "./probe";

export interface LevelRequest {
  readonly asked: Level | undefined;
  readonly profile: Profile;
  /** Setup has run before, so the configuration holds a choice. */
  readonly isRepeat: boolean;
}

/** Strongest first. None is below what the profile has, or one that it turns off by name. */
function candidates({ asked, profile, isRepeat }: LevelRequest): Level[] {
  const present = levelOf(profile);
  if (asked || isRepeat) return [asked ?? present];
  const stronger = LEVELS.slice(LEVELS.indexOf(present) + 1);
  const refused = stronger.findIndex((level) => isSetByUser(profile, level));
  // A separate home is a choice of its own, which the guard would change.
  const offered = stronger
    .slice(0, refused < 0 ? undefined : refused)
    .filter((it) => it !== "guard" || !hasOwnHome(profile));
  return [present, ...offered].reverse();
}

export async function chooseLevel(host: Host, request: LevelRequest): Promise<{ level: Level; notes: string[] }> {
  const notes: string[] = [];
  let failure: UserError | undefined;
  for (const level of candidates(request)) {
    if (level === "guard" && !hasSandbox(host)) {
      const remedy = `Use --level mask${wslAdvice(host)}.`;
      failure = new UserError("nothing was changed, because the guard needs Linux.", remedy);
      notes.push("The guard, which also hides your credential files, needs Linux.");
      continue;
    }
    const obstacle = await obstacleTo(host, level);
    if (!obstacle) return { level, notes };
    notes.push(`The ${level} does not work here: ${obstacle.message} ${obstacle.remedy}`);
    const remedy = `${obstacle.remedy}${level === "filter" ? "" : " Or choose a lower --level."}`;
    failure = new UserError(
      `nothing was changed, because the ${level} does not work here: ${obstacle.message}`,
      remedy,
    );
  }
  throw failure;
}
