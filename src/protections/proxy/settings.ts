import type { SettingOption } from "../../config/options";
import { isSetByUser, type Profile } from "../../policy/profile";
import { boolean, type SettingsOf, setting } from "../../policy/setting";

/** `agent_key` is the policy's, since the rules decide which variables the broker holds. */
export const PROXY_SETTINGS = {
  mask: setting(boolean, false, "Whether secrets are taken out of what the model is sent; on in the default profile", {
    strictestFirst: [true, false],
  }),
};

export type ProxySettings = SettingsOf<typeof PROXY_SETTINGS>;

export const PROXY_OPTIONS: SettingOption<ProxySettings>[] = [
  {
    name: "mask",
    description: "take secrets out of what the model is sent",
    negated: "send the model's requests unmasked",
    toSettings: (mask: boolean) => ({ mask }),
  },
];

export function withMaskTrait(profile: Profile<ProxySettings>): Profile<ProxySettings> {
  const isImplied = profile.traits.isGuarded && profile.sources.get("mask") !== "--no-mask";
  const isMaskAskedFor = isImplied || (profile.mask && isSetByUser(profile, "mask"));
  return { ...profile, traits: { ...profile.traits, isMasked: profile.mask || isImplied, isMaskAskedFor } };
}
