import { posix } from "node:path";
import { tilde } from "../../base/host";
import { listOf } from "../../base/text";
import type { EnvEdit, EnvView } from "../../policy/env-builder";
import type { Rating } from "../../report/explain";
import type { Contribution } from "../contribution";
import type { LaunchFacts } from "../facts";
import type { Draft, PlanInput } from "../protection";
import { gitFilesForHiddenPaths } from "./hidden-files-in-git";
import { isUnder, isVisible, type Layout, type Mount } from "./layout";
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
function mountsFor(layout: Layout, { access, env }: Draft, emptyFile: string): Mount[] {
  // With the user's own git configuration there is no filter, and a device at least makes git stop.
  const target = env.value("GIT_CONFIG_GLOBAL") ? undefined : emptyFile;
  return [
    ...layout.mounts.map((mount) => (mount.kind === "hide-file" ? { ...mount, target } : mount)),
    ...access.write.map((path) => atRealPlace(layout, { kind: "write", path })),
    ...access.read.map((path) => atRealPlace(layout, { kind: "read", path })),
  ];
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

  const emptyFile = posix.join(earlier.launchFilesDir, "empty");
  const mounts = mountsFor(layout, earlier, emptyFile);
  return {
    plan: { mounts },
    ratings,
    env: envEdits(facts, earlier.env),
    files: [{ path: emptyFile, content: () => "" }, ...gitFilesForHiddenPaths(layout, home)],
    ...report(facts, mounts),
  };
}
