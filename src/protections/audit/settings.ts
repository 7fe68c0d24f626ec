import { choice, type SettingsOf, setting } from "../../policy/setting";

const AUDIT_MODES = ["off", "on", "required"] as const;

export const AUDIT_SETTINGS = {
  audit: setting(choice(AUDIT_MODES), "on", "Whether launches are logged, and whether they must be", {
    strictestFirst: AUDIT_MODES.toReversed(),
  }),
};

export type AuditSettings = SettingsOf<typeof AUDIT_SETTINGS>;
