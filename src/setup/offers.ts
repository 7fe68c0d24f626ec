// What an agent will miss after setup, and the words for `envgate allow --everywhere` that mend it.
import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { type Host, pathsOf, tilde } from "../base/host";
import { repositoryRoot } from "../config/project";
import { doctorContext, type PlannedLaunch } from "../doctor/context";
import { allowWords } from "../doctor/run-line";
import { attempt, checkIds, WORK_CHECKS } from "../doctor/runner";
import { isReadable } from "../doctor/work/shared";
import { maskerFor } from "../policy/detect/mask";
import { statOf } from "../system/files";

export interface Offer {
  readonly problem: string;
  /** What goes before the command, or the whole remedy if there are no words. */
  readonly advice: string;
  readonly words: readonly string[];
}

function screenshotOffers(launch: PlannedLaunch): Offer[] {
  const { host } = launch.facts;
  const folder = pathsOf(host).join(host.home, "Pictures", "Screenshots");
  if (!statOf(folder)?.isDirectory() || isReadable(launch, folder)) return [];
  return [{ problem: "your screenshots are hidden", advice: "To show them:", words: [tilde(host, folder)] }];
}

async function offersFor(host: Host, command: string): Promise<Offer[]> {
  const options = { ignore: [], skip: [], project: false, isForEveryProject: true };
  const doctor = await doctorContext(host, options, [command], await checkIds());
  const mask = maskerFor(host.env);
  const offers: Offer[] = [];
  for (const check of WORK_CHECKS) {
    const verdict = await attempt(check, doctor);
    if (verdict?.status !== "warn") continue;
    const words = allowWords(verdict.runWith ?? { pass: verdict.lacks });
    const advice = words.length > 0 && !verdict.runWith ? "To hand over what it lacks:" : verdict.remedy;
    offers.push({ problem: mask(verdict.summary), advice: mask(advice), words });
  }
  return [...offers, ...(doctor.launch ? screenshotOffers(doctor.launch) : [])];
}

/** It runs the doctor's checks of whether each agent can work here. Those contact nothing. */
export async function findOffers(host: Host, commands: readonly string[]): Promise<Offer[]> {
  const offers: Offer[] = [];
  // Outside a repository, as in the home, an empty folder stands for a project.
  const empty = repositoryRoot(host) ? undefined : mkdtempSync(pathsOf(host).join(tmpdir(), "envgate-"));
  try {
    for (const command of commands) offers.push(...(await offersFor({ ...host, cwd: empty ?? host.cwd }, command)));
  } finally {
    if (empty) rmdirSync(empty);
  }
  return [...new Map(offers.map((offer) => [offer.problem, offer])).values()];
}
