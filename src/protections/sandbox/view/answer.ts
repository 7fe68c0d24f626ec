// What `explain PATH` says of the view.
import type { PlaceAnswer } from "../../../report/explain-place";
import type { View } from "./view";

/** `envgate allow` does not show what is hidden for one of these. */
const FINAL_REASONS = ["envgate's or the system's own", "under sandbox.hide"];

export function answerForPath(view: View, path: string): PlaceAnswer {
  const rule = view.ruleAt(path);
  if (!rule) return { state: "hidden", reason: "nothing shows it", allowFlags: [] };
  const { action, reason } = rule;
  if (FINAL_REASONS.includes(reason)) return { state: "hidden", reason };
  if (action === "redact") return { state: "redacted", reason, allowFlags: [] };
  if (!view.canRead(path)) return { state: "hidden", reason, allowFlags: [] };
  if (view.canWrite(path)) return { state: "writable", reason };
  if (action !== "overlay") return { state: "read-only", reason, allowFlags: ["--write"] };
  return { state: "not saved", reason: "it can be read, but writes do not reach it", allowFlags: ["--write"] };
}
