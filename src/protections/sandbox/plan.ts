import { posix } from "node:path";
import { tilde } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import { listOf } from "../../base/text";
import type { EnvEdit, EnvView } from "../../policy/env-builder";
import type { Rating } from "../../report/explain";
import type { Contribution } from "../contribution";
import type { LaunchFacts } from "../facts";
import type { Draft, PlanInput } from "../protection";
import type { Layout } from "./layout";
import { isUnder, isUnderAny, isVisible, type Mount } from "./mounts";
import { gitSettingsFor, passedKeysOf } from "./project/stand-ins";
import type { SandboxSettings } from "./settings";

export interface SandboxPlan {
  readonly mounts: readonly Mount[];
}

const MOST_PATHS_SHOWN = 24;

/** Mounts are ordered by their paths, so a hidden folder would cover what was mounted in it under a shorter name. */
function atRealPlace({ realFolders }: Layout, mount: Mount): Mount {
  const [name, real] = Object.entries(realFolders).find(([folder]) => isUnder(folder, mount.path)) ?? [];
  return name ? { ...mount, path: real + mount.path.slice(name.length) } : mount;
}

/** The layout's mounts, and those for the paths that the other protections and the launch need. */
function mountsFor(layout: Layout, { access }: Draft, standInFor: (path: string) => string): Mount[] {
  return [
    ...layout.mounts.map((mount) =>
      mount.kind === "hide-file" ? { ...mount, target: standInFor(mount.path) } : mount,
    ),
    ...access.write.map((path) => atRealPlace(layout, { kind: "write", path })),
    ...access.read.map((path) => atRealPlace(layout, { kind: "read", path })),
  ];
}

/** A file for each hidden `.env` that has a key to pass, by the hidden file's path. */
function standInsFor(facts: LaunchFacts, { project }: Layout, folder: string): Map<string, PlannedFile> {
  const standIns = new Map<string, PlannedFile>();
  for (const hidden of project.dotenvFiles) {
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
): Pick<Contribution<never>, "json" | "sections"> {
  const pathsOf = (...kinds: Mount["kind"][]): string[] =>
    mounts.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
  const unmounted = [host.home, places.state].filter((path) => !isVisible(mounts, path));
  const hidden = [...new Set([...unmounted, ...pathsOf("hide-file", "hide-folder")])];
  const [written, scratch, readable] = [pathsOf("write"), pathsOf("scratch"), pathsOf("read")];

  function rows(showAll: boolean): string[][] {
    const list = (paths: string[], more: string[] = []): string =>
      listOf([...paths.map((path) => tilde(host, path)), ...more], showAll ? undefined : MOST_PATHS_SHOWN);
    const privateFolders = scratch.map((path) => `a private ${path}`);
    return [
      ["writable", list(written, privateFolders)],
      ["readable", list(readable)],
      ["hidden", list(hidden, ["and all that is not listed"])],
    ];
  }
  return {
    json: { sandbox: { writable: [...written, ...scratch], readable, hidden } },
    sections: [{ heading: "Sandbox", rows }],
  };
}

function rate({ sandbox }: SandboxSettings): Rating {
  if (!sandbox.enabled) return { id: "sandbox", strength: "off", reason: "-p sandboxed turns it on" };
  return { id: "sandbox", strength: "enforced", reason: "files and processes; the network stays open" };
}

export function planSandbox({
  facts,
  earlier,
  found: layout,
}: PlanInput<SandboxSettings, undefined, Layout>): Contribution<SandboxPlan | undefined> {
  const ratings = [rate(facts.profile)];
  const { home } = earlier.agent;
  if (!layout || !home) return { plan: undefined, ratings, json: { sandbox: null } };

  const folder = earlier.launchFilesDir;
  const empty = { path: posix.join(folder, "empty"), content: () => "" };
  const standIns = standInsFor(facts, layout, folder);
  const mounts = mountsFor(layout, earlier, (path) => (standIns.get(path) ?? empty).path);
  const hiddenFiles = mounts.filter(({ kind, path }) => kind === "hide-file" && isUnderAny(layout.roots, path));
  const git = gitSettingsFor(
    hiddenFiles.map(({ path }) => path),
    layout,
    facts,
    { env: earlier.env, folder },
  );
  return {
    plan: { mounts },
    ratings,
    env: [...envEdits(facts, earlier.env), ...git.env],
    files: [empty, ...standIns.values(), ...git.files],
    ...report(facts, mounts),
  };
}
