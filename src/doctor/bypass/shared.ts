import { hasSandbox } from "../../base/platform-advice";
import { type Finding, passed, type Verdict, warned, withRun } from "../../report/check";
import { realPathOf } from "../../system/files";
import type { DoctorContext } from "../context";

export const verdictOf = (findings: Finding[], clean: string, summary: string, remedy: string): Verdict =>
  findings.length === 0 ? passed(clean) : warned(summary, remedy, findings);

/** Adds the strongest level that this platform has to a warning about readable files, unless it is on already. */
export function withLevelAdvice(doctor: DoctorContext, verdict: Verdict): Verdict {
  const traits = doctor.launch?.facts.profile.traits;
  if (verdict.status !== "warn" || !traits || traits.isConfined) return verdict;
  const advise = (text: string): Verdict => ({ ...verdict, remedy: `${verdict.remedy} ${text}` });
  if (hasSandbox(doctor.host)) return withRun(advise("The guard keeps them from the agent:"), { guard: true });
  return traits.isMasked ? verdict : withRun(advise("The mask keeps them from the model:"), { mask: true });
}

export function canSee({ launch }: DoctorContext, path: string): boolean {
  const confinement = launch?.facts.confinement;
  return !confinement || confinement.canRead(realPathOf(path) ?? path);
}
