// What must be true of every launch, whatever its profile, level and agent. No wording is compared.
import { describe, expect } from "vitest";
import { AGENTS } from "../../src/agents";
import { itWith, POSIX, SANDBOX } from "../support/extras";
import { ROOT } from "../support/world";
import { EXPORTED_SECRETS, environmentOf, prepareWorkspace, SECRETS } from "./launch-inputs.mjs";
import { CONFIG } from "./stored.mjs";
import { withWorkspace } from "./workspace.mjs";

const NO_AGENT = "build-tool";
const EVERY_COMMAND = [...AGENTS.map(({ commands }) => commands[0]), NO_AGENT];
/** For a profile that differs from a level only in which variables it inherits. */
const SOME_COMMANDS = ["claude", "codex", NO_AGENT];

/** No agent signs in with these, so the test knows their fate without asking explain. */
const UNRELATED_VARIABLES = ["ANTHROPIC_ADMIN_KEY", "TRACKER_TOKEN", "INNOCENT_NAME", "DATABASE_URL"];
const UNRELATED_IN_FILES = ["DOTENV_TOKEN", "BASHRC_TOKEN"];

const EVERY_LISTENER = `[profiles.isolated]
home = "persistent"
grants = ["github"]
scan.enabled = true
secrets.TRACKER_KEY = { env = "TRACKER_TOKEN", hosts = ["tracker.example.invalid"] }
tools.tracker = { command = ["tracker-mcp"], allow = ["*"], secrets.TRACKER_TOKEN.env = "TRACKER_TOKEN" }
`;

const SCENARIOS = [
  { title: "shell", flags: ["--profile", "shell"], unrelated: [], commands: SOME_COMMANDS },
  {
    title: "permissive",
    flags: ["--profile", "permissive"],
    unrelated: ["ANTHROPIC_ADMIN_KEY"],
    commands: SOME_COMMANDS,
  },
  { title: "delegated", flags: ["--profile", "delegated"], commands: SOME_COMMANDS },
  { title: "filter", flags: [] },
  { title: "mask", flags: ["--mask"] },
  { title: "guard", flags: ["--guard"], isConfined: true },
  { title: "isolated", flags: ["--profile", "isolated"] },
  { title: "sandboxed", flags: ["--profile", "sandboxed"], isConfined: true },
  {
    title: "isolated, with a scanner, a tool, a grant and a bound secret",
    flags: ["--profile", "isolated"],
    config: EVERY_LISTENER,
    commands: ["claude", "claude-agent-acp", "codex", "gemini"],
  },
];

/** What a draft plan has in place of a value, a nonce, a folder or a port that only a launch has. */
const UNRESOLVED = /.{0,40}(known at launch|[-_/:]pending\b|127\.0\.0\.1:0\b)/g;

const ACP_REQUEST = { jsonrpc: "2.0", id: 1, method: "session/new", params: { cwd: ".", mcpServers: [] } };

const secretsIn = (text, names) => names.filter((name) => text.includes(SECRETS[name]));

async function expectInvariants(workspace, scenario, command) {
  const { flags, config, isConfined, unrelated = UNRELATED_VARIABLES } = scenario;
  prepareWorkspace(workspace, command);
  if (config) workspace.write(CONFIG, config);
  const options = { env: environmentOf(workspace), input: `${JSON.stringify(ACP_REQUEST)}\n` };
  const explain = (format) => workspace.output(["explain", format, ...flags, "--", command], options);

  const json = await explain("--json");
  // The text is the same plan in another form, so one agent is enough.
  const text = command === "claude" ? await explain("--all") : "";
  const { variables, refusals } = JSON.parse(json);
  expect(refusals).toEqual([]);
  const run = await workspace.envgate(["run", ...flags, "--", command, "own-argument"], options);
  expect(run.status, run.stderr).toBe(0);
  const child = JSON.parse(run.stdout);

  expect(secretsIn(json + text + run.stderr, Object.keys(SECRETS)), "secrets that envgate printed").toEqual([]);

  const withheld = variables.filter((it) => it.withheld && it.name in EXPORTED_SECRETS).map(({ name }) => name);
  expect(withheld).toEqual(expect.arrayContaining(unrelated));
  const keptBack = [...withheld, ...(isConfined ? UNRELATED_IN_FILES : [])];
  expect(secretsIn(run.stdout, keptBack), "withheld secrets in the child's sight").toEqual([]);

  const given = variables.filter(({ action }) => action !== "drop").map(({ name }) => name);
  expect(Object.keys(child.env).sort(), "the child's variables, against explain's").toEqual(given.sort());
  const kept = variables.filter(({ name, action }) => action === "keep" && name in options.env);
  expect(child.env).toMatchObject(Object.fromEntries(kept.map(({ name }) => [name, options.env[name]])));

  expect(run.stdout.match(UNRESOLVED), "placeholders that the launch did not resolve").toBeNull();
  expect(child.args).toContain("own-argument");
}

describe.each(SCENARIOS)("$title", (scenario) => {
  const it = itWith(scenario.isConfined ? SANDBOX : POSIX);
  for (const command of scenario.commands ?? EVERY_COMMAND) {
    it(`${command} gets what explain says, and nothing that is withheld`, () =>
      withWorkspace(ROOT, (workspace) => expectInvariants(workspace, scenario, command)));
  }
});
