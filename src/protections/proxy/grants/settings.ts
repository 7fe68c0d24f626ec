import { UserError } from "../../../base/errors";
import type { SettingOption } from "../../../config/options";
import type { Profile } from "../../../policy/profile";
import { choice, list, type SettingsOf, setting } from "../../../policy/setting";

export const GRANT_NAMES = ["github", "npm", "ssh", "sign"] as const;

export type GrantName = (typeof GRANT_NAMES)[number];

export const GRANT_SETTINGS = {
  grants: setting(list(choice(GRANT_NAMES)), [], "The sign-ins that the command may use without holding them", {
    loosenedBy: "adding",
  }),
};

export type GrantSettings = SettingsOf<typeof GRANT_SETTINGS>;

/** A secret that has `hosts` is lent in the same way as a named grant. */
export const hasGrants = ({ grants, secrets }: Profile<GrantSettings>): boolean =>
  grants.length > 0 || Object.values(secrets).some(({ hosts }) => hosts);

function grantNamed(word: string): GrantName {
  const name = GRANT_NAMES.find((it) => it === word);
  if (name) return name;
  throw new UserError("--grant takes github, npm, ssh or sign.", "For another token, give it hosts under secrets.");
}

export const GRANT_OPTION: SettingOption<GrantSettings> = {
  name: "grant",
  argument: "name",
  description: "lend a sign-in without its token: github, npm, ssh or sign",
  isList: true,
  toSettings: (words: string[]) => ({ grants: words.map(grantNamed) }),
};
