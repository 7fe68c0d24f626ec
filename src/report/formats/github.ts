import type { DoctorReport } from "../check";

export function toGithub(_report: DoctorReport): string {
  throw new Error("not built yet");
}
