import { posix } from "node:path";
import { tilde } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import { sandboxAdvice } from "../../base/platform-advice";
import { count, listOf } from "../../base/text";
import type { EnvEdit, EnvView } from "../../policy/env-builder";
import type { Rating } from "../../report/explain";
import type { Access, Contribution } from "../contribution";
import type { LaunchFacts } from "../facts";
import type { PlanInput } from "../protection";
import { GUARD_BRIEF, type GuardPlan, planGuard } from "./guard/plan";
import type { Layout } from "./layout";
import { isUnder, isVisible, type Mount } from "./mounts";
import { planGitSettings } from "./project/git-settings";
import { passedKeysOf } from "./project/passed-keys";
import type { SandboxSettings } from "./settings";

export interface SandboxPlan {
  readonly mounts: readonly Mount[];
  /** Undefined if it shares the machine's network. */
  readonly network: Pick<Access, "ports" | "publishedPorts"> | undefined;
}

const MOST_PATHS_SHOWN = 3;

/** Mounts are ordered by their paths, so a hidden folder would cover what was mounted in it under a shorter name. */
function atRealPlace({ realFolders }: Layout, mount: Mount): Mount {
  const [name, real] = Object.entries(realFolders).find(([folder]) => isUnder(folder, mount.path)) ?? [];
  return name ? { ...mount, path: real + mount.path.slice(name.length) } : mount;
}

/** The layout's mounts, and those for the paths that the other protections and the launch need. */
function mountsFor(layout: Layout, access: Access, standInFor: (path: string) => string): Mount[] {
  return [
    ...layout.mounts.map((mount) =>
      mount.kind === "hide-file" ? { ...mount, target: standInFor(mount.path) } : mount,
    ),
    ...access.write.map((path) => atRealPlace(layout, { kind: "write", path })),
    ...access.read.map((path) => atRealPlace(layout, { kind: "read", path })),
  ];
}

/** A file for each hidden `.env` that has a key to pass, by the hidden file's path. */
function standInsFor(facts: LaunchFacts, { project, guard }: Layout, folder: string): Map<string, PlannedFile> {
  const standIns = new Map<string, PlannedFile>();
  for (const hidden of guard ? [] : project.dotenvFiles) {
    const text = passedKeysOf(facts, hidden);
    if (text) standIns.set(hidden, { path: posix.join(folder, `stand-in-${standIns.size}`), content: () => text });
  }
  return standIns;
}

function envEdits({ host }: LaunchFacts, env: EnvView): EnvEdit[] {
  const rule = "sandbox";
  const temporary = ["TMPDIR", "TMP", "TEMP"].filter((name) => env.value(name));
  return [
    { name: "PWD", value: host.cwd, rule, reason: "the sandbox sets it" },
    ...temporary.map((name): EnvEdit => ({ name, value: "/tmp", rule, reason: "a private temporary folder" })),
  ];
}

function report(
  { host, places }: LaunchFacts,
  mounts: readonly Mount[],
  guard: GuardPlan | undefined,
): Pick<Contribution<never>, "json" | "sections"> {
  const pathsOf = (...kinds: Mount["kind"][]): string[] =>
    mounts.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
  const unmounted = guard?.hidden ?? [host.home, places.state].filter((path) => !isVisible(mounts, path));
  const hidden = [...new Set([...unmounted, ...pathsOf("hide-file", "hide-folder")])];
  const [written, scratch, overlaid] = [pathsOf("write"), pathsOf("scratch"), pathsOf("overlay")];
  const redacted = guard?.redacted ?? [];

  const list = (paths: readonly string[], more: string[] = [], most?: number): string =>
    listOf([...paths.map((path) => tilde(host, path)), ...more], most);

  function allRows(): string[][] {
    const privateFolders = scratch.map((path) => `a private ${path}`);
    return [
      ["writable", list(written, privateFolders)],
      ["not saved", list(overlaid)],
      ["readable", list(pathsOf("read"))],
      ["redacted", list(redacted)],
      ["hidden", list(hidden, ["and all that is not listed"])],
    ];
  }

  function foldedRows(): string[][] {
    const usersOwn = written.filter((path) => !isUnder(places.cache, path) && !isUnder(places.state, path));
    const readable = count(overlaid.length + pathsOf("read").length, "path");
    return [
      ["writable", list(usersOwn, [], MOST_PATHS_SHOWN)],
      ["redacted", list(redacted, [], MOST_PATHS_SHOWN)],
      ["the rest", `${readable} readable, and all else hidden. --all lists them.`],
    ];
  }

  const rows = (showAll: boolean): string[][] =>
    (showAll ? allRows() : foldedRows()).filter(([, paths]) => paths !== "");
  return {
    json: {
      sandbox: { writable: [...written, ...scratch], readable: [...overlaid, ...pathsOf("read")], hidden, redacted },
    },
    sections: [{ heading: "Sandbox", rows }],
  };
}

function rate({ host, profile: { traits } }: LaunchFacts): Rating {
  if (!traits.isConfined) {
    const advice = sandboxAdvice(host, "--guard or -p sandboxed turns it on", "it needs Linux; use");
    return { id: "sandbox", strength: "off", reason: advice };
  }
  const reason = traits.hasAllowlist
    ? "files, processes and the network"
    : "files and processes; the network stays open";
  return { id: "sandbox", strength: "enforced", reason };
}

export function planSandbox({
  facts,
  earlier,
  found: layout,
}: PlanInput<SandboxSettings, undefined, Layout>): Contribution<SandboxPlan | undefined> {
  const ratings = [rate(facts)];
  if (!layout) return { plan: undefined, ratings, json: { sandbox: null } };

  const guard = layout.guard && planGuard(facts, layout.guard, layout.project, earlier);
  const access = { ...earlier.access, write: [...earlier.access.write, ...(guard?.folders ?? [])] };
  const empty = { path: posix.join(earlier.launchFilesDir, "empty"), content: () => "" };
  const standIns = standInsFor(facts, layout, earlier.launchFilesDir);
  const mounts = mountsFor(layout, access, (path) => (standIns.get(path) ?? empty).path);
  const git = planGitSettings(facts, layout, earlier, guard?.gitSettings ?? []);
  return {
    plan: { mounts, network: facts.profile.traits.hasAllowlist ? access : undefined },
    ratings,
    env: [...envEdits(facts, earlier.env), ...git.env, ...(guard?.env ?? [])],
    folders: guard?.folders,
    files: [empty, ...standIns.values(), ...git.files],
    warnings: guard?.warnings,
    briefLines: guard && GUARD_BRIEF,
    ...report(facts, mounts, guard),
  };
}
