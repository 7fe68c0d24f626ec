import { AGENTS } from "../../agents";
import { UserError } from "../../base/errors";
import { type Host, pathsOf, sameName } from "../../base/host";
import { profileFolder } from "../../config/locations";
import { DESKTOP_NAMES } from "../../policy/allowlist";
import type { EnvEdit, EnvView } from "../../policy/env-builder";
import { type Profile, sourceOf } from "../../policy/profile";
import type { Rating } from "../../report/explain";
import type { GitSetting } from "../../system/git";
import type { Contribution } from "../contribution";
import type { LaunchFacts } from "../facts";
import type { PlanInput } from "../protection";
import { planGit } from "./gitconfig";
import { loginFiles, savedPath } from "./login-shell";
import { planPackageSettings } from "./package-settings";
import type { HomeSettings } from "./settings";
import { planToolchains } from "./toolchains";

export interface HomePlan {
  readonly path: string;
}

const XDG_FOLDERS = {
  XDG_CONFIG_HOME: ".config",
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
  XDG_CACHE_HOME: ".cache",
};
const WINDOWS_FOLDERS = { APPDATA: "AppData/Roaming", LOCALAPPDATA: "AppData/Local" };

const KEYCHAIN_WARNING =
  "a separate home has no keychain sign-in, and macOS may offer to reset the keychain: decline. Export a key for the broker, or use --home real.";

type Redirect = Pick<EnvEdit, "name" | "reason"> & { readonly value: string };

/** The variables that name a folder, each with its place in the separate home. */
function folderRedirects({ host, profile }: LaunchFacts<HomeSettings>, home: string, runtime: string): Redirect[] {
  const places: Record<string, string> = Object.assign(
    { HOME: "", USERPROFILE: "", ...XDG_FOLDERS },
    host.platform === "win32" ? WINDOWS_FOLDERS : {},
    ...AGENTS.map((agent) => agent.homes),
  );
  const inHome = Object.entries(places).map(([name, place]) => ({
    name,
    value: pathsOf(host).join(home, place),
    reason: place ? `${place} in the ${profile.home} home` : `the ${profile.home} home`,
  }));
  // The real runtime folder holds the bus that leads to the keyring.
  return [...inHome, { name: "XDG_RUNTIME_DIR", value: runtime, reason: "a private folder" }];
}

function driveRedirects({ host, profile }: LaunchFacts<HomeSettings>, home: string): Redirect[] {
  if (host.platform !== "win32") return [];
  const drive = /^[A-Za-z]:/.exec(home)?.[0] ?? "";
  const reason = `the ${profile.home} home`;
  return [
    { name: "HOMEDRIVE", value: drive, reason },
    { name: "HOMEPATH", value: home.slice(drive.length), reason },
  ];
}

/** These name files in the real home. */
const settingsVariables = (): string[] => [...AGENTS.flatMap((agent) => agent.settingsVariables ?? []), "ZDOTDIR"];

function redirectEdits(profile: Profile, redirects: readonly Redirect[], env: EnvView): EnvEdit[] {
  const origin = { rule: "home-redirect", source: sourceOf(profile, "home") } as const;
  const desktop = [...DESKTOP_NAMES].filter((name) => env.decision(name)?.rule === "inherited");
  const reason = "it leads to the real home or its keyring";
  return [
    ...redirects.map((redirect) => ({ ...redirect, ...origin })),
    ...[...settingsVariables(), ...desktop].map((name) => ({ name, value: undefined, reason, ...origin })),
  ];
}

/** A profile that sets one of `names` would lead the command back to the real home. */
function conflictingSettings(host: Host, profile: Profile, names: readonly string[]): UserError[] {
  return (["env", "secrets"] as const).flatMap((key) =>
    Object.keys(profile[key])
      .filter((name) => names.some((other) => sameName(host, name, other)))
      .map((name) => {
        const source = sourceOf(profile, `${key}.${name}`);
        const message = `${source} sets ${name}, which must point into the separate home.`;
        return new UserError(message, "Take it out, or use --home real.");
      }),
  );
}

function rate({ home, traits }: Profile<HomeSettings>): Rating {
  const id = "home";
  if (traits.isConfined) return { id, strength: "enforced", reason: `it has a ${home} home, and yours is hidden` };
  return { id, strength: "advisory", reason: `it has a ${home} home, but absolute paths still reach yours` };
}

export function planHome({
  facts,
  earlier,
  running: gitSettings = [],
}: PlanInput<HomeSettings, readonly GitSetting[]>): Contribution<HomePlan> {
  const { host, profile, places } = facts;
  const { join } = pathsOf(host);
  const parent = profile.home === "persistent" ? profileFolder(host, places.state, profile.name) : earlier.launchFolder;
  const path = join(parent, "home");
  const runtime = join(earlier.launchFolder, "run");
  const folders = folderRedirects(facts, path, runtime);
  const redirects = [...folders, ...driveRedirects(facts, path)];
  const toolchains = planToolchains(facts, earlier.env, path);
  const git = planGit(facts, earlier.env, gitSettings, path);
  const packages = planPackageSettings(facts, earlier.env, path);
  const losesKeychain = host.platform === "darwin" && facts.recognition !== undefined;

  return {
    plan: { path },
    ratings: [rate(profile)],
    env: [...redirectEdits(profile, redirects, earlier.env), savedPath(earlier.env), ...toolchains.env],
    agent: { home: path },
    access: { write: [path, toolchains.cache, runtime] },
    folders: [...folders.map(({ value }) => value), ...toolchains.folders],
    files: [...git.files, ...loginFiles(facts, path), ...packages.files, ...toolchains.files],
    links: toolchains.links,
    warnings: [...(losesKeychain ? [KEYCHAIN_WARNING] : []), ...git.warnings, ...packages.warnings],
    refusals: conflictingSettings(host, profile, [...redirects.map(({ name }) => name), ...settingsVariables()]),
  };
}
