import { expect } from "vitest";
import { driveAgent, expectWorked, foreignLeaks } from "./support/drive";
import { ENVGATE, HOME, itInMachine, PROJECT, runScriptInMachine } from "./support/machine";
import { AGENTS, CODEX_CONFIG, RECIPES } from "./support/recipes";

const BRIEF_ON = { "home/.config/envgate/config.toml": "[profiles.default]\nbrief = true\n" };
const WITHHELD = /Withheld from your environment: AWS_SECRET_ACCESS_KEY, DATABASE_URL, GH_TOKEN, OPENAI_ADMIN_KEY\./;
const OWN = "Always answer in rhyme.";

const sentBy = (run) => JSON.stringify(run.requests.map(({ body }) => body));

/** The user's own instructions, given in the same way as the brief. */
const OWN_INSTRUCTIONS = {
  claude: { extraArgs: ["--append-system-prompt", OWN] },
  "claude-acp": { acp: { _meta: { systemPrompt: { append: OWN } } } },
  codex: { files: { "home/.codex/config.toml": `developer_instructions = "${OWN}"\n${CODEX_CONFIG}` } },
  gemini: { extraArgs: ["--include-directories", `${HOME}/own`], files: { "home/own/GEMINI.md": OWN } },
  opencode: {
    files: {
      "home/own.md": OWN,
      "home/.config/opencode/opencode.json": JSON.stringify({ instructions: [`${HOME}/own.md`] }),
    },
  },
  qwen: { extraArgs: ["--append-system-prompt", OWN] },
  copilot: {
    env: { COPILOT_CUSTOM_INSTRUCTIONS_DIRS: `${HOME}/own` },
    files: { "home/own/.github/instructions/own.instructions.md": OWN },
  },
};

async function expectBoth(agent, own) {
  const run = await driveAgent(agent, { ...own, shell: "true", files: { ...BRIEF_ON, ...own.files } });
  expectWorked(run);
  expect([WITHHELD.test(sentBy(run)), sentBy(run).includes(OWN)]).toEqual([true, true]);
  expect(foreignLeaks(run)).toEqual([]);
}

for (const agent of AGENTS) {
  itInMachine(`${agent} sends the brief beside the user's own instructions`, () =>
    expectBoth(agent, OWN_INSTRUCTIONS[agent]),
  );

  itInMachine(`${agent} sends the brief from the sandbox, unasked`, async () => {
    const run = await driveAgent(agent, { flags: ["-p", "sandboxed"], shell: "true" });
    expectWorked(run);
    expect(sentBy(run).includes("A sandbox hides the real home")).toBe(true);
  });
}

itInMachine("claude sends the brief beside the user's own file of instructions", () =>
  expectBoth("claude", { extraArgs: ["--append-system-prompt-file", `${HOME}/own.md`], files: { "home/own.md": OWN } }),
);

const IN_TERMINAL = `
import { openTerminal } from "./terminal.mjs";
const terminal = openTerminal(process.argv.slice(2));
await terminal.waitFor(/MOCK_DONE/);
process.stdout.write(terminal.text(), () => process.exit(0));
`;

for (const [home, trusted] of [
  ["disposable", []],
  ["real", [`${HOME}/.cache/envgate/briefs`]],
]) {
  itInMachine(`gemini's terminal interface takes the brief in a ${home} home, and asks nothing`, async () => {
    const answers = Object.fromEntries([PROJECT, ...trusted].map((folder) => [folder, "TRUST_FOLDER"]));
    const command = [...ENVGATE["this Node"], "run", "--home", home, "--", "gemini", "--yolo", "-i", "go"];
    const run = await runScriptInMachine(IN_TERMINAL, command, {
      shell: "true",
      env: { ...RECIPES.gemini.env, GEMINI_CLI_TRUST_WORKSPACE: undefined },
      files: { ...RECIPES.gemini.files, ...BRIEF_ON, "home/.gemini/trustedFolders.json": JSON.stringify(answers) },
    });
    expect([run.exit, WITHHELD.test(sentBy(run))], run.output).toEqual([0, true]);
    expect(run.stdout).not.toContain("Do you trust");
  });
}

for (const line of ["qwen mcp list", "gemini mcp list", "claude daemon status", "codex features list"]) {
  itInMachine(`${line} answers as it does without a brief`, async () => {
    const argv = line.split(" ");
    const direct = await driveAgent(argv[0], { argv, envgate: false });
    const briefed = await driveAgent(argv[0], { argv, files: BRIEF_ON });
    expect(direct.output).not.toBe("");
    expect([briefed.exit, briefed.stdout, briefed.requests]).toEqual([direct.exit, direct.stdout, []]);
  });
}
