import type { SettingOption } from "../../config/options";
import { choice, list, nonEmptyText, type SettingsOf, setting } from "../../policy/setting";

const HOME_MODES = ["real", "disposable", "persistent"] as const;

export const HOME_SETTINGS = {
  home: setting(choice(HOME_MODES), "real", "Whether the child gets a home of its own", {
    strictestFirst: ["disposable", "persistent", "real"],
  }),
  git_helpers: setting(list(nonEmptyText), [], "git credential helpers that may enter a separate home", {
    loosenedBy: "adding",
  }),
};

export type HomeSettings = SettingsOf<typeof HOME_SETTINGS>;

export const HOME_OPTION: SettingOption<HomeSettings> = {
  name: "home",
  argument: "mode",
  choices: HOME_MODES,
  description: "the child's home",
  toSettings: (home: HomeSettings["home"]) => ({ home }),
};
