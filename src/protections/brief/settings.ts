import { boolean, type SettingsOf, setting } from "../../policy/setting";

export const BRIEF_SETTINGS = {
  brief: setting(
    boolean,
    false,
    "Whether the model is told what is withheld; if left out, on with a mask, a guard or a separate home",
  ),
};

export type BriefSettings = SettingsOf<typeof BRIEF_SETTINGS>;
