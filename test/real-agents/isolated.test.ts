import fs from "node:fs";
import { describe, expect } from "vitest";
import { driveAgent, expectWorked } from "./support/drive";
import { ENVGATE, itInMachine, PROJECT, runInMachine } from "./support/machine";
import { AGENTS, CODEX_CONFIG, CODEX_TRUST, RECIPES } from "./support/recipes";

const ISOLATED = ["-p", "isolated"];

/** Prints each distinct value that is shaped like a planted one. Agents cut long output short, which could hide a leak. */
const SEARCH = {
  shell: "sh search.sh",
  files: {
    "home/project/search.sh": `shape='(sk-|sk-admin-|github_pat_|ACCESS_KEY=|postgres://app:)[0-9a-f]{32,}(@localhost/app)?|envgate-placeholder'
{ grep -aohE "$shape" /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -raohE -D skip "$shape" "$HOME"; } 2>/dev/null | sort -u
echo "searched $HOME"
`,
  },
};

describe.each(AGENTS)("%s under the isolated profile", (agent) => {
  itInMachine("signs in, and its shell finds no key in /proc or its home", async () => {
    const run = await driveAgent(agent, { ...SEARCH, flags: ISOLATED });
    expectWorked(run);
    expect(run.toModel).toMatch(/searched \S+\/envgate\/launches\//);
    expect(run.toModel).toContain("envgate-placeholder");
    expect(run.leaked).toEqual([]);
    expect(fs.readdirSync(run.path("home/.cache/envgate/launches"))).toEqual([]);
  });
});

itInMachine("the same search finds the agent's own key under the filter alone", async () => {
  const run = await driveAgent("claude", { ...SEARCH, flags: ["--no-mask"] });
  expectWorked(run);
  expect(run.leaked).toEqual(["own"]);
});

describe("an MCP server in the user's ~/.claude.json", () => {
  const files = { "home/.claude.json": JSON.stringify({ mcpServers: { "users-mailbox": { command: "true" } } }) };
  const listUnder = (profile) =>
    driveAgent("claude", { flags: ["-p", profile], argv: ["claude", "mcp", "list"], files });

  itInMachine("is listed under default", async () => {
    expect((await listUnder("default")).stdout).toContain("users-mailbox");
  });

  itInMachine("is absent under isolated", async () => {
    const { stdout } = await listUnder("isolated");
    expect(stdout).toContain("No MCP servers");
    expect(stdout).not.toContain("users-mailbox");
  });
});

// Nothing is typed, so any dialog would keep the prompt from reaching the model.
describe("a terminal interface in a fresh home, in a folder that the user trusts", () => {
  const claudeTrust = JSON.stringify({ projects: { [PROJECT]: { hasTrustDialogAccepted: true } } });
  const cases = {
    claude: {
      argv: ["claude", "go", "--permission-mode", "manual", "--allowedTools", "Bash"],
      files: { "home/.claude.json": claudeTrust },
    },
    codex: { argv: ["codex", "go"], files: { "home/.codex/config.toml": CODEX_CONFIG + CODEX_TRUST } },
  };
  for (const [agent, options] of Object.entries(cases)) {
    itInMachine(`${agent} needs no onboarding`, async () => {
      const run = await driveAgent(agent, { ...options, flags: ISOLATED, terminal: true });
      expectWorked(run);
      expect(run.leaked).toEqual([]);
    });
  }
});

describe("Codex with a -c of the user's own", () => {
  const own = ["-c", "model=users-choice"];
  const places = { before: ["codex", ...own, "exec", "go"], after: ["codex", "exec", ...own, "go"] };
  for (const [place, argv] of Object.entries(places)) {
    itInMachine(`keeps both it and the broker, ${place} the subcommand`, async () => {
      const run = await driveAgent("codex", { flags: ISOLATED, argv });
      expectWorked(run);
      expect(run.requests.at(-1).body.model).toBe("users-choice");
      expect(run.leaked).toEqual([]);
    });
  }
});

describe("a second launch in a persistent home", () => {
  const launcher = [...ENVGATE["this Node"], "run", ...ISOLATED, "--home", "persistent", "--"];
  for (const agent of ["claude", "codex"]) {
    itInMachine(`${agent} signs in again, with a new placeholder`, async () => {
      const recipe = RECIPES[agent];
      const run = await runInMachine(["sh", "-c", '"$@" && "$@"', "sh", ...launcher, ...recipe.argv], recipe);
      expectWorked(run);
      expect(run.stdout.match(/MOCK_DONE/g)).toHaveLength(2);
      expect(run.toModel).toMatch(/^HOME=\S+\/envgate\/profiles\//m);
      expect(run.leaked).toEqual([]);
    });
  }
});

itInMachine("Copilot unpacks into the shared cache, not into its home", async () => {
  const files = { "home/project/sizes.sh": 'du -sm "$HOME" "$COPILOT_CACHE_HOME"' };
  const run = await driveAgent("copilot", { flags: ISOLATED, shell: "sh sizes.sh", files });
  expectWorked(run);
  const [home, shared] = [...run.toModel.matchAll(/^(\d+)\s+\//gm)].map(([, mebibytes]) => Number(mebibytes));
  expect(home).toBeLessThan(20);
  expect(shared).toBeGreaterThan(100);
});
