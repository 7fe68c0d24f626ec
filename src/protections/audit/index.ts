// A hash-chained log of launches, and of what the other protections did during them.
import type { Profile } from "../../policy/profile";
import type { Rating } from "../../report/explain";
import type { Protection } from "../protection";
import { AuditRecorder } from "./recorder";
import { AUDIT_SETTINGS, type AuditSettings } from "./settings";

function rate({ audit, traits }: Profile<AuditSettings>): Rating {
  const id = "audit";
  if (audit === "off") return { id, strength: "off", reason: "nothing is logged" };
  const mode = audit === "required" ? "nothing happens unlogged" : "launches are logged";
  if (traits.isConfined) return { id, strength: "enforced", reason: `${mode}, and the log is out of its reach` };
  return { id, strength: "advisory", reason: `${mode}, but it could rewrite the whole log` };
}

export const audit: Protection<AuditSettings, undefined, undefined, undefined> = {
  id: "audit",
  settings: AUDIT_SETTINGS,
  probeSettings: () => ({ audit: "off" }),

  plan: ({ facts }) => ({ plan: undefined, ratings: [rate(facts.profile)] }),

  async start(_plan, launch) {
    const { profile, places } = launch.facts;
    launch.addRecorder(new AuditRecorder(profile, places.state, launch.id));
    return undefined;
  },

  checks: async () => (await import("./checks")).AUDIT_CHECKS,
};
