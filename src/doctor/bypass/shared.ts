import { type Finding, passed, type Verdict, warned } from "../../report/check";
import { realPathOf } from "../../system/files";
import type { DoctorContext } from "../context";

export const verdictOf = (findings: Finding[], clean: string, summary: string, remedy: string): Verdict =>
  findings.length === 0 ? passed(clean) : warned(summary, remedy, findings);

export function canSee({ launch }: DoctorContext, path: string): boolean {
  const confinement = launch?.facts.confinement;
  return !confinement || confinement.canRead(realPathOf(path) ?? path);
}
