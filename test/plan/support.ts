import { NO_PROGRAM_FACTS, recognise } from "../../src/agents/recognise";
import { planLaunch } from "../../src/launch/plan";
import { resolveProfile } from "../../src/launch/profile";
import { PROTECTIONS } from "../../src/protections";
import { View } from "../../src/protections/sandbox/view/view";

const PLANNERS = new Map(await Promise.all(PROTECTIONS.map(async (it) => [it.id, await it.loadPlanner()])));

/** The plan for made-up facts. Nothing is read from the machine, and nothing is started. */
export function planFor({
  profile = "default",
  settings = {},
  command = ["claude"],
  env = {},
  files = {},
  platform = "linux",
  home = "/home/dev",
  resources = {},
  ...facts
} = {}) {
  const root = `${home}/app`;
  const gathered = {
    host: { platform, home, cwd: root, env: new Map(Object.entries(env)), undecodable: new Set() },
    profile: resolveProfile({ name: profile }, undefined, [{ settings, source: (key) => `test: ${key}` }]),
    root,
    repository: root,
    command,
    ...recognise(command, undefined, NO_PROGRAM_FACTS),
    isInsideAgent: false,
    places: { cache: "/cache", state: "/state", config: "/config", configFile: "/config/config.toml" },
    self: { node: "/bin/node", dist: "/dist" },
    read: (path) => files[path],
    list: () => undefined,
    sha256: () => "a-hash",
    protections: PROTECTIONS,
    found: new Map(),
    reloaded: [],
    warnings: [],
    refusals: [],
    ...facts,
  };
  const planners = new Map(
    gathered.protections.filter((it) => it.isOn(gathered)).map(({ id }) => [id, PLANNERS.get(id)]),
  );
  const running = new Map(Object.entries(resources.running ?? {}));
  const plan = planLaunch({ ...gathered, planners }, { ...resources, running });
  return {
    ...plan,
    own: (id) => plan.contributions.get(id).plan,
    rating: (id) => plan.ratings.find((it) => it.id === id),
    decision: (name) => plan.decisions.find((it) => it.name === name),
    /** What a planned file would hold, given what is there now. */
    file: (path, existing) =>
      plan.files.filter((it) => it.path === path).reduce((text, it) => it.content(text), existing),
    refused: plan.refusals.map(({ message }) => message),
  };
}

/** The facts of a sandbox that could be had, with these mounts. */
export function sandboxFacts(rules = [], found = {}) {
  const project = "/home/dev/app";
  const layout = {
    bubblewrap: "/usr/bin/bwrap",
    roots: [project],
    view: new View([{ action: "write", path: project }, ...rules]),
    otherWorktrees: [],
    partlySearched: [],
    unsearched: [],
    notShown: [],
    unmatched: [],
    project: { worktrees: [project], gitFiles: { ignore: "/home/dev/ignore" }, ...found },
    realFolders: {},
  };
  return { found: new Map([["sandbox", layout]]), confinement: { project } };
}
