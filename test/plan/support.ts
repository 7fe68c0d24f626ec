import { hash } from "node:crypto";
import { NO_PROGRAM_FACTS, recognise } from "../../src/agents/recognise";
import { planLaunch } from "../../src/launch/plan";
import { resolveProfile } from "../../src/launch/profile";
import { PROTECTIONS } from "../../src/protections";
import { GithubProject } from "../../src/protections/proxy/grants/github/project";
import { githubRefusal } from "../../src/protections/proxy/grants/github/refusal";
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
    sha256: (text) => (text.startsWith("n ") ? hash("sha256", text) : "a-hash"),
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

/** A node's id says where it is: `in OWNER/NAME`, or `from OWNER/NAME` for a pull request to another repository. */
async function askGithub({ json }) {
  if (!json) return "0000 symref=HEAD:refs/heads/trunk agent=git";
  const { id = "", owner, name } = json.variables;
  const [relation, nameWithOwner] = id.split(" ");
  const node = { in: { repository: { nameWithOwner } }, from: { headRepository: { nameWithOwner } } }[relation];
  const parent = name === "fork-of-app" ? { nameWithOwner: "me/app" } : null;
  const repository = { id: `R ${owner}/${name}`, databaseId: 1, parent };
  return JSON.stringify({ data: { node, repository, viewer: { login: "viewer" } } });
}

/** What the github grant says to a line such as `GET api.github.com/user`, in a project whose remote is me/app. */
export function githubVerdict(
  line,
  body: unknown = "0000",
  host = line.includes("ghe.test") ? "ghe.test" : "github.com",
) {
  const [method, address] = line.split(" ");
  const request = {
    method,
    url: new URL(`https://${address}`),
    json: async () => (body === "0000" ? { query: "{ a }", head: "a" } : body),
    start: async () => Buffer.from(String(body)),
    ask: askGithub,
  };
  return githubRefusal(request, new GithubProject(host, ["me/app"], "placeholder"));
}
