import { UserError } from "../../base/errors";
import { pathsOf, sameName } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import { withBlock } from "../../base/planned-file";
import { DESKTOP_NAMES } from "../../policy/allowlist";
import type { EnvBuilder } from "../../policy/env-builder";
import { BUILT_IN, sourceOf } from "../../policy/profile";
import { type Diagnostics, type LaunchFacts, launchFolder, type Resources } from "../facts";
import { gitconfigText } from "./gitconfig";
import { planToolchains, type ToolchainPlan } from "./toolchains";

export interface HomePlan {
  readonly path: string;
  /** Every folder that a variable points at. */
  readonly folders: readonly string[];
  readonly files: readonly PlannedFile[];
  readonly toolchains: ToolchainPlan;
}

const XDG = {
  XDG_CONFIG_HOME: ".config",
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
  XDG_CACHE_HOME: ".cache",
};
const WINDOWS = { APPDATA: "AppData/Roaming", LOCALAPPDATA: "AppData/Local" };

/** These name files in the real home. */
const CLEARED = ["OPENCODE_CONFIG", "ZDOTDIR"];

/** What envgate keeps for a profile. The format's version is part of the path. */
export function profileFolder({ host, places }: Pick<LaunchFacts, "host" | "places">, name: string): string {
  const safe = name.replace(/^\.|[^\w.-]/gu, (char) => `%${char.codePointAt(0)?.toString(16)}%`);
  return pathsOf(host).join(places.state, "profiles", "v1", safe);
}

/** A login shell reorders or replaces PATH, which would lose the prepared one. */
function loginFile(path: string): PlannedFile {
  const line = 'if [ -n "$ENVGATE_PATH" ]; then export PATH="$ENVGATE_PATH"; fi\n';
  return { path, content: (existing = "") => (existing.includes(line) ? existing : line + existing) };
}

function refuseOverrides({ host, profile }: LaunchFacts, names: readonly string[], said: Diagnostics): void {
  for (const key of ["env", "secrets"] as const) {
    for (const name of Object.keys(profile[key]).filter((it) => names.some((other) => sameName(host, it, other)))) {
      const message = `${sourceOf(profile, `${key}.${name}`)} sets ${name}, which must point into the separate home.`;
      said.refusals.push(new UserError(message, "Take it out, or use --home real."));
    }
  }
}

/** Points the child at a home of its own. This comes after every other layer, so nothing overrides it. */
export function planHome(
  builder: EnvBuilder,
  facts: LaunchFacts,
  resources: Resources,
  said: Diagnostics,
): HomePlan | undefined {
  const { host, profile } = facts;
  if (profile.home === "real") return undefined;
  const { join } = pathsOf(host);
  const folder = launchFolder(facts, resources);
  const path = join(profile.home === "persistent" ? profileFolder(facts, profile.name) : folder, "home");

  const inside: Record<string, string> = Object.assign(
    { HOME: "", USERPROFILE: "", ...XDG, ...(host.platform === "win32" && WINDOWS) },
    ...facts.agents.map((agent) => agent.homes),
  );
  // The real runtime folder holds the bus that leads to the keyring.
  const folders = {
    ...Object.fromEntries(Object.entries(inside).map(([name, it]) => [name, join(path, it)])),
    XDG_RUNTIME_DIR: join(folder, "run"),
  };
  const drive = /^[A-Za-z]:/.exec(path)?.[0] ?? "";
  const redirects = {
    ...folders,
    ...(host.platform === "win32" && { HOMEDRIVE: drive, HOMEPATH: path.slice(drive.length) }),
  };
  refuseOverrides(facts, [...Object.keys(redirects), ...CLEARED], said);

  const source = sourceOf(profile, "home");
  for (const [name, value] of Object.entries(redirects)) {
    const reason = inside[name] ? `${inside[name]} in the ${profile.home} home` : `the ${profile.home} home`;
    builder.override(name, value, {
      rule: "home-redirect",
      reason: name === "XDG_RUNTIME_DIR" ? "a private folder" : reason,
      source,
    });
  }
  for (const name of [...CLEARED, ...[...DESKTOP_NAMES].filter((it) => builder.decision(it)?.rule === "inherited")]) {
    builder.override(name, undefined, {
      rule: "home-redirect",
      reason: "it leads to the real home or its keyring",
      source,
    });
  }
  builder.override("ENVGATE_PATH", builder.value("PATH"), {
    rule: "launch-marker",
    reason: "a login shell restores PATH from it",
    source: BUILT_IN,
  });
  if (host.platform === "darwin" && facts.recognition) {
    said.warnings.push(
      "a separate home has no keychain sign-in, and macOS may offer to reset the keychain: decline. Export a key for the broker, or use --home real.",
    );
  }

  const toolchains = planToolchains(builder, facts, path);
  const gitconfig = gitconfigText(resources.git ?? [], profile.git_helpers, said);
  const files = [
    { path: join(path, ".gitconfig"), content: (existing = "") => withBlock(existing, gitconfig) },
    ...[".profile", ".zprofile"].map((name) => loginFile(join(path, name))),
    ...toolchains.files,
  ];
  return { path, folders: [...Object.values(folders), ...toolchains.folders], files, toolchains };
}
