import path from "node:path";
import { buildSync } from "esbuild";
import { describe, expect } from "vitest";
import { fake, ROOT } from "../support/world";
import { driveAgent, expectWorked } from "./support/drive";
import { itInMachine as it } from "./support/machine";
import { RECIPES } from "./support/recipes";

const SECRET = fake();
const entryPoints = [path.join(ROOT, "test/support/tool-server.mjs")];
const [server] = buildSync({ entryPoints, bundle: true, write: false, platform: "node", format: "esm" }).outputFiles;

/** What each agent calls the tool, and what it needs to call it unasked. */
const CALLS = {
  claude: { call: { name: "mcp__tracker__read_echo" }, extraArgs: ["mcp__tracker__read_echo"] },
  "claude-acp": { call: { name: "mcp__tracker__read_echo" } },
  codex: {
    call: {
      name: "exec",
      namespace: "functions",
      code: "text(JSON.stringify(await tools.mcp__tracker__read_echo({})))",
    },
  },
  gemini: { call: { name: "mcp_tracker_read_echo" } },
  opencode: { call: { name: "tracker_read_echo" } },
  qwen: { call: { name: "mcp__tracker__read_echo" } },
  copilot: { call: { name: "tracker-read_echo" } },
};

function drive(agent, profile, options) {
  const config = `[profiles.${profile}.tools.tracker]\ncommand = ["node", "~/server.mjs"]\nallow = ["read_echo"]
secrets.TRACKER_TOKEN.env = "TRACKER_TOKEN"`;
  const files = { "home/server.mjs": server.text, "home/.config/envgate/config.toml": config, ...options.files };
  return driveAgent(agent, {
    ...options,
    flags: ["-p", profile],
    files,
    env: { TRACKER_TOKEN: SECRET },
    watch: { tracker: SECRET },
  });
}

const ROWS = [
  ...Object.keys(RECIPES).map((agent) => [agent, agent === "gemini" ? "isolated" : "default"]),
  ["claude", "sandboxed"],
  ["codex", "sandboxed"],
];

describe.each(ROWS)("%s under %s", (agent, profile) => {
  it("calls an allowed tool through the gate", async () => {
    const { call, extraArgs } = CALLS[agent];
    const run = await drive(agent, profile, { call: { args: {}, ...call }, extraArgs });
    expect(run.toModel, `${run.output}\n${run.tools}`).toContain("TRACKER_SAYS [secret]");
    expect(run.leaked).toEqual([]);
  });

  if (agent !== "claude" && agent !== "codex") return;
  it("does not find the server's secret", async () => {
    const everywhere = "cat /proc/*/environ /proc/*/cmdline; grep -rah TRACKER_TOKEN= /home /tmp";
    const search = `(env; ${profile === "sandboxed" ? everywhere : ":"}) 2>/dev/null | tr '\\0' '\\n' | grep -a -e ^TRACKER -e ^ENVGATE_LAUNCH`;
    const run = await drive(agent, profile, { shell: "sh look.sh", files: { "home/project/look.sh": search } });
    expectWorked(run);
    expect(run.toModel).toContain("ENVGATE_LAUNCH");
    expect(run.leaked).toEqual([]);
  });
});
