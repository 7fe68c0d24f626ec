import type { SettingOption } from "../../config/options";
import { boolean, group, list, nonEmptyText, type SettingsOf, setting } from "../../policy/setting";

export const SANDBOX_SETTINGS = {
  guard: setting(boolean, false, "Whether the command sees your home without its credentials (Linux)", {
    strictestFirst: [true, false],
  }),
  sandbox: group("A boundary that the kernel enforces", {
    enabled: setting(boolean, false, "Whether the command runs in the sandbox", { strictestFirst: [true, false] }),
    read: setting(list(nonEmptyText), [], "More paths that it can read", { loosenedBy: "adding" }),
    write: setting(list(nonEmptyText), [], "More paths that it can write", { loosenedBy: "adding" }),
    hide: setting(list(nonEmptyText), [], "Paths that it cannot see", { loosenedBy: "removing" }),
  }),
};

export type SandboxSettings = SettingsOf<typeof SANDBOX_SETTINGS>;

export const GUARD_OPTION: SettingOption<SandboxSettings> = {
  name: "guard",
  description: "your own home, with no credential in sight (Linux)",
  negated: "turn the guard off",
  toSettings: (guard: boolean) => ({ guard }),
};
