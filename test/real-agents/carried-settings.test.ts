import { describe, expect } from "vitest";
import { driveAgent, expectWorked } from "./support/drive";
import { itInMachine, OWN_KEY } from "./support/machine";
import { CODEX_CONFIG } from "./support/recipes";

const ISOLATED = ["-p", "isolated"];
const modelOf = ({ requests }) => requests.findLast(({ tools }) => tools.length > 0).body.model;

describe.each(["claude", "claude-acp"])("%s in a separate home", (agent) => {
  itInMachine("keeps the user's deny rule and model", async () => {
    const settings = { model: "claude-sonnet-4-5", permissions: { deny: ["Bash(env)"] } };
    const files = { "home/.claude/settings.json": JSON.stringify(settings) };
    const run = await driveAgent(agent, { flags: ISOLATED, files });
    expect(run.toModel).toMatch(/denied/i);
    expect([run.ran, modelOf(run)]).toEqual([false, "claude-sonnet-4-5"]);
  });
});

itInMachine("Claude's rule about ~ still guards the real home", async () => {
  const run = await driveAgent("claude", {
    flags: ISOLATED,
    call: { name: "Read", args: { file_path: "/home/dev/project/notes" } },
    files: {
      "home/.claude/settings.json": JSON.stringify({ permissions: { deny: ["Read(~/project/notes)"] } }),
      "home/project/notes": "private",
    },
  });
  expect(run.toModel).toMatch(/denied/i);
});

describe("Codex in a separate home", () => {
  const rules = `prefix_rule(pattern=["curl", "${OWN_KEY}"], decision="allow")
prefix_rule(pattern = ["touch"])
[prefix_rule(
    pattern = [name],
    decision = "forbidden",
) for name in ["env"]]
`;
  const files = { "home/.codex/rules/default.rules": rules };

  itInMachine("keeps a rule that forbids", async () => {
    const run = await driveAgent("codex", {
      flags: ISOLATED,
      files,
      call: { name: "exec", code: 'text(await tools.exec_command({ cmd: "env" }))' },
    });
    expect(run.toModel).toMatch(/forbid/i);
  });

  itInMachine("keeps no rule that allows", async () => {
    const shell = "cat $CODEX_HOME/rules/*; codex execpolicy check --rules $CODEX_HOME/rules/* touch a";
    const run = await driveAgent("codex", { flags: ISOLATED, files, shell });
    expectWorked(run);
    expect(run.toModel).toContain('"matchedRules":[]');
    expect(run.leaked).toEqual([]);
  });

  itInMachine("goes to the user's gateway after signing in there", async () => {
    const run = await driveAgent("codex", {
      flags: [...ISOLATED, "--home", "persistent", "--agent", "codex"],
      argv: ["sh", "-c", "codex login --with-api-key <key && codex exec go"],
      env: { OPENAI_API_KEY: undefined },
      files: {
        "home/project/key": OWN_KEY,
        "home/.codex/config.toml": CODEX_CONFIG.replace('env_key = "OPENAI_API_KEY"', "requires_openai_auth = true"),
      },
    });
    expectWorked(run);
  });
});
