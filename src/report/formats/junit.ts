import type { DoctorReport } from "../check";

export function toJunit(_report: DoctorReport): string {
  throw new Error("not built yet");
}
