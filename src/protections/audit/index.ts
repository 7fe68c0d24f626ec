// A hash-chained log of launches, and of what the other protections did during them.
import type { Profile } from "../../policy/profile";
import type { Rating } from "../../report/explain";
import type { Planner, Protection } from "../protection";
import { AUDIT_SETTINGS, type AuditSettings } from "./settings";

function rate({ audit, traits }: Profile<AuditSettings>): Rating {
  const id = "audit";
  const mode = audit === "required" ? "nothing happens unlogged" : "launches are logged";
  if (traits.isConfined) return { id, strength: "enforced", reason: `${mode}, and the log is out of its reach` };
  return { id, strength: "advisory", reason: `${mode}, but it could rewrite the whole log` };
}

const planAudit: Planner<AuditSettings, undefined> = ({ facts }) => ({
  plan: undefined,
  ratings: [rate(facts.profile)],
});

export const audit: Protection<AuditSettings, undefined, undefined, undefined> = {
  id: "audit",
  settings: AUDIT_SETTINGS,
  probeSettings: () => ({ audit: "off" }),

  isOn: ({ profile }) => profile.audit !== "off",
  planOff: () => ({ plan: undefined, ratings: [{ id: "audit", strength: "off", reason: "nothing is logged" }] }),
  loadPlanner: async () => planAudit,

  async start(_plan, launch) {
    const { AuditRecorder } = await import("./recorder");
    const { profile, places } = launch.facts;
    launch.setRecorder(new AuditRecorder(profile, places.state, launch.id));
    return undefined;
  },

  checks: async () => (await import("./checks")).AUDIT_CHECKS,
};
