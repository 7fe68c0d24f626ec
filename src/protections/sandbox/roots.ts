// The places that the rest of the survey starts from: the system, the home, the project and what the profile names.

import { UserError } from "../../base/errors";
import { expandPath } from "../../base/host";
import { isUnder, isUnderAny } from "../../base/paths";
import { sourceOf } from "../../policy/profile";
import { realPathOf } from "../../system/files";
import { accountHome } from "../../system/host";
import type { LaunchFacts } from "../facts";
import { trustedPath } from "./bubblewrap";
import { ownAndSecretPaths } from "./hidden-paths";
import { pathsToHide } from "./hide-patterns";
import { type Resolved, realPaths, resolveLinks } from "./links";
import { findNamedPaths, type NamedPaths } from "./named-paths";
import { Git, gitEnvOf } from "./project/git";
import { linkedRepository } from "./project/git-layout";

export interface SandboxRoots {
  readonly system: readonly Resolved[];
  /** By `HOME` and by the account. */
  readonly homes: readonly string[];
  /** The first of the roots, or the home if there is none. */
  readonly project: string;
  /** The project, the repository of a linked worktree, and the folders that the user adds to the agent. */
  readonly roots: readonly string[];
  /** The roots and `sandbox.write`. */
  readonly writable: readonly string[];
  readonly toRead: readonly Resolved[];
  readonly toWrite: readonly Resolved[];
  readonly named: NamedPaths;
  readonly toHide: readonly string[];
  /** The entries of `sandbox.hide` that match nothing. */
  readonly unmatched: readonly string[];
}

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys"],
  ...["/nix", "/snap", "/run/current-system"],
];

/** Undefined for the guard in the home itself, where all that the agent writes is pending. */
function chooseProject({ host, root, repository, profile }: LaunchFacts, homes: readonly string[]): string | undefined {
  const holdsHome = (folder: string): boolean => folder === "/" || homes.some((home) => isUnder(folder, home));
  const project = realPaths([repository, root, host.cwd]).find((folder) => !holdsHome(folder));
  if (project !== undefined) return project;
  if (profile.traits.home === "real" && realPathOf(host.cwd) === realPathOf(host.home)) return undefined;
  throw new UserError(
    `${host.cwd} is your home or above it, so a sandbox that shows it would hide nothing.`,
    profile.traits.home === "real"
      ? "Start in a project's folder, or use: envgate run --no-guard --mask -- COMMAND"
      : "Start in a project's folder.",
  );
}

/** A link that the agent could have made must not decide what is opened to it. */
function configured({ host, root, profile }: LaunchFacts, key: "read" | "write", roots: readonly string[]): Resolved[] {
  const isOpen = (path: string): boolean => isUnderAny(roots, path);
  return profile.traits.paths[key].map((path) => {
    const resolved = resolveLinks(expandPath(host, path, root));
    const source = sourceOf(profile, `sandbox.${key}.${path}`);
    if (!resolved) throw new UserError(`${source}: ${path} does not exist.`, "Create it, or take it out.");
    if (resolved.links.some((link) => isOpen(link.path)) && !isOpen(resolved.real)) {
      throw new UserError(
        `${source}: ${path} leaves through a link that the agent can change.`,
        "Name the real place.",
      );
    }
    return resolved;
  });
}

export async function findRoots(facts: LaunchFacts): Promise<SandboxRoots> {
  const { host, profile, root } = facts;
  const homes = realPaths([host.home, accountHome()]).filter((home) => home !== "/" && !SYSTEM.includes(home));
  const chosen = chooseProject(facts, homes);
  const own = chosen === undefined ? [] : [chosen];
  const granted = realPaths(profile.traits.paths.write.map((path) => expandPath(host, path, root)));
  const { hide } = profile.traits.paths;
  const matches = hide.map((entry) => pathsToHide(host, root, entry));
  const hidden = [...ownAndSecretPaths(facts), ...matches.flat()];
  const named = findNamedPaths(facts, { homes, hidden, writable: [...own, ...granted] });
  // They are searched, protected and checked at exit as the project is.
  const added = named.shown.filter(({ isWritable }) => isWritable).map(({ real }) => real);
  const git = new Git(gitEnvOf(host, trustedPath(host, [...own, ...granted, ...added])));
  const linked = chosen && (await linkedRepository(chosen, git));
  const roots = [...new Set([...own, ...(linked && !isUnderAny(own, linked) ? [linked] : []), ...added])];
  const toWrite = configured(facts, "write", roots);
  return {
    system: SYSTEM.flatMap((path) => resolveLinks(path) ?? []),
    homes,
    project: roots[0] ?? realPathOf(host.home) ?? host.home,
    roots,
    writable: [...roots, ...toWrite.map(({ real }) => real)],
    toRead: configured(facts, "read", roots),
    toWrite,
    named,
    toHide: matches.flat(),
    unmatched: hide.filter((_, index) => matches[index]?.length === 0),
  };
}
