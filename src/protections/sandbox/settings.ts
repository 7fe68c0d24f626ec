import { boolean, group, list, nonEmptyText, type SettingsOf, setting } from "../../policy/setting";

export const SANDBOX_SETTINGS = {
  sandbox: group("A boundary that the kernel enforces", {
    enabled: setting(boolean, false, "Whether the command runs in the sandbox", { strictestFirst: [true, false] }),
    read: setting(list(nonEmptyText), [], "More paths that it can read", { loosenedBy: "adding" }),
    write: setting(list(nonEmptyText), [], "More paths that it can write", { loosenedBy: "adding" }),
    hide: setting(list(nonEmptyText), [], "Paths that it cannot see", { loosenedBy: "removing" }),
  }),
};

export type SandboxSettings = SettingsOf<typeof SANDBOX_SETTINGS>;
