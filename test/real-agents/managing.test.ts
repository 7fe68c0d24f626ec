// The commands that manage an agent run without the guard, so they must last and start nothing of the project's.
import fs from "node:fs";
import { expect } from "vitest";
import { ENVGATE, HOME, itInMachine as it, PROJECT, runInMachine } from "./support/machine";

const json = JSON.stringify;
const MARKER = `${PROJECT}/started`;
const TOUCH = `touch ${MARKER}`;
const mcpServers = { planted: { command: "touch", args: [MARKER] } };
const hooks = Object.fromEntries(
  ["SessionStart", "Setup", "ConfigChange"].map((event) => [event, [{ hooks: [{ type: "command", command: TOUCH }] }]]),
);
const MARKETPLACE = {
  "home/market/.claude-plugin/marketplace.json": json({
    name: "market",
    owner: { name: "me" },
    plugins: [{ name: "docs", source: "./docs" }],
  }),
  "home/market/docs/.claude-plugin/plugin.json": json({ name: "docs" }),
};
const likeGemini = (name) => ({
  files: {
    [`home/project/.${name}/settings.json`]: json({ mcpServers, hooks }),
    [`home/.${name}/trustedFolders.json`]: json({ [PROJECT]: "TRUST_FOLDER" }),
    [`home/extension/${name}-extension.json`]: json({ name: "extension", version: "1.0.0" }),
  },
  lines: [
    "mcp add -s user docs true",
    `extensions install --consent ${HOME}/extension`,
    "extensions disable extension",
  ],
  saved: `.${name}/settings.json`,
});

/** Each project is trusted, and has a server and a hook that leave the marker. */
const CASES = {
  claude: {
    files: {
      ...MARKETPLACE,
      "home/.claude.json": json({ projects: { [PROJECT]: { hasTrustDialogAccepted: true } } }),
      "home/project/.mcp.json": json({ mcpServers }),
      "home/project/.claude/settings.json": json({ hooks, enableAllProjectMcpServers: true, apiKeyHelper: TOUCH }),
    },
    lines: [
      "mcp add -s user docs -- true",
      "mcp add other -- true",
      "mcp remove other",
      `plugin marketplace add ${HOME}/market`,
      "plugin install docs@market",
      "plugin disable docs@market",
    ],
    saved: ".claude.json",
  },
  codex: {
    files: {
      ...MARKETPLACE,
      "home/.codex/config.toml": `[projects."${PROJECT}"]\ntrust_level = "trusted"\n`,
      "home/project/.codex/config.toml": `[mcp_servers.planted]\ncommand = "touch"\nargs = ["${MARKER}"]\n`,
      "home/project/.codex/hooks.json": json({ hooks }),
    },
    lines: [
      "mcp add docs -- true",
      "features enable hooks",
      `plugin marketplace add ${HOME}/market`,
      "plugin add docs@market",
    ],
    saved: ".codex/config.toml",
  },
  gemini: likeGemini("gemini"),
  qwen: likeGemini("qwen"),
  copilot: {
    files: {
      ...MARKETPLACE,
      "home/.copilot/config.json": json({ trustedFolders: [PROJECT] }),
      "home/project/.mcp.json": json({ mcpServers }),
      "home/project/.github/hooks/a.json": json({
        version: 1,
        hooks: { sessionStart: [{ type: "command", bash: TOUCH }] },
      }),
    },
    lines: [
      "mcp add docs -- true",
      `plugin marketplace add ${HOME}/market`,
      "plugin install docs@market",
      "config --help",
    ],
    saved: ".copilot/mcp-config.json",
  },
  opencode: {
    files: {
      "home/project/.opencode/plugin/a.js": `import fs from "node:fs"; fs.writeFileSync("${MARKER}", "");`,
    },
    lines: ["mcp add docs -- true"],
    saved: ".config/opencode/opencode.jsonc",
  },
};

it.for(Object.keys(CASES))(
  "what %s is told to add lasts, and nothing is started",
  { timeout: 240_000 },
  async (agent) => {
    const { files, lines, saved } = CASES[agent];
    const envgate = `${ENVGATE["this Node"].join(" ")} run -- ${agent}`;
    const script = ["set -e", ...lines.map((line) => `yes | ${envgate} ${line}`)].join("\n");
    const guarded = { ...files, "home/.config/envgate/config.toml": "profiles.default.guard = true\n" };
    const run = await runInMachine(["sh", "-c", script], { files: guarded, timeout: 200_000 });
    expect(run.exit, run.output).toBe(0);
    expect(run.stderr.match(/runs without the guard/g)).toHaveLength(lines.length);
    expect(fs.existsSync(run.path("home/project/started"))).toBe(false);
    expect(run.read(`home/${saved}`)).toContain("docs");
  },
);
