import type { DoctorReport } from "../check";

export function toSarif(_report: DoctorReport): string {
  throw new Error("not built yet");
}
