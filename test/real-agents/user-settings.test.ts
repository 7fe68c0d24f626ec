import { describe, expect } from "vitest";
import { driveAgent, expectWorked } from "./support/drive";
import { itInMachine, MODEL_URL, OWN_KEY } from "./support/machine";
import { GEMINI_SETTINGS } from "./support/recipes";

const json = JSON.stringify;
const ISOLATED = ["-p", "isolated"];
const BROKER = ["--agent-key", "broker"];

const RESTRICTED = {
  gemini: {
    files: {
      "home/.gemini/settings.json": json({
        ...GEMINI_SETTINGS,
        model: { name: "chosen-model" },
        tools: { exclude: ["run_shell_command"] },
      }),
    },
  },
  qwen: {
    files: {
      "home/.qwen/settings.json": json({
        $version: 4,
        model: { name: "chosen-model" },
        permissions: { deny: ["Bash(env)"] },
      }),
    },
  },
  opencode: {
    argv: ["opencode", "run", "go"],
    files: {
      "home/.config/opencode/opencode.json": json({
        model: "anthropic/chosen-model",
        provider: { anthropic: { models: { "chosen-model": { name: "Chosen" } } } },
        permission: { bash: "deny" },
      }),
    },
  },
};

for (const [agent, options] of Object.entries(RESTRICTED)) {
  itInMachine(`${agent} keeps the user's model and denied command in a separate home`, async () => {
    const run = await driveAgent(agent, { ...options, flags: ISOLATED });
    expect(run.authenticated, run.output).toBe(true);
    expect(run.requests.map(({ url, body }) => `${url} ${body.model}`).join()).toContain("chosen-model");
    expect(run.ran).toBe(false);
  });
}

itInMachine("copilot keeps the user's denied URL in a separate home", async () => {
  const files = { "home/.copilot/settings.json": json({ deniedUrls: [MODEL_URL] }) };
  const run = await driveAgent("copilot", {
    flags: ISOLATED,
    files,
    shell: `curl ${MODEL_URL}/page`,
    extraArgs: ["--allow-all-urls"],
  });
  expect([run.ran, run.toModel], run.output).toEqual([false, expect.stringMatching(/denied/i)]);
});

describe("qwen with the broker", () => {
  const env = { OPENAI_BASE_URL: undefined, OPENAI_MODEL: undefined };
  const settings = (more) => ({
    "home/.qwen/settings.json": json({
      $version: 4,
      security: { auth: { selectedType: "openai" } },
      model: { name: "m" },
      ...more,
    }),
  });

  for (const flags of [BROKER, ISOLATED]) {
    itInMachine(`uses its chosen provider, with prompt caching (${flags.join(" ")})`, async () => {
      const baseUrl = `${MODEL_URL}/plan/v1`;
      const run = await driveAgent("qwen", {
        flags,
        files: settings({ modelProviders: { openai: [{ id: "m", envKey: "PLAN_API_KEY", baseUrl }] } }),
        // The last makes Qwen take the mock for DashScope.
        env: {
          ...env,
          OPENAI_API_KEY: `${OWN_KEY.slice(0, -6)}-other`,
          PLAN_API_KEY: OWN_KEY,
          DASHSCOPE_PROXY_BASE_URL: baseUrl,
        },
      });
      expectWorked(run);
      const posts = run.requests.filter(({ method }) => method === "POST");
      expect([...new Set(posts.map(({ url }) => url))]).toEqual(["/plan/v1/chat/completions"]);
      expect(posts[0].headers["x-dashscope-cachecontrol"]).toBe("enable");
      expect(run.leaked).toEqual([]);
    });
  }

  for (const envgate of [false, "this Node"] as const) {
    itInMachine(`takes DashScope when no base URL is named (envgate: ${envgate})`, async () => {
      const run = await driveAgent("qwen", { envgate, flags: BROKER, files: settings({}), env, timeout: 35_000 });
      // Qwen may first open a connection to OpenAI that it never uses.
      expect(run.requests.at(-1)?.url, run.output).toBe("dashscope.aliyuncs.com:443");
    });
  }
});

itInMachine("gemini keeps the user's policies that deny in a separate home, and no others", async () => {
  const rule = (tool, decision) => `[[rule]]\ntoolName = "${tool}"\ndecision = "${decision}"\npriority = 100\n`;
  const files = { "home/.gemini/policies/mine.toml": rule("run_shell_command", "deny") + rule("write_file", "allow") };
  const run = await driveAgent("gemini", { flags: [...ISOLATED, "--home", "persistent"], files });
  expect([run.authenticated, run.ran], run.output).toEqual([true, false]);
  expect(run.read("home/.local/state/envgate/profiles/v1/isolated/home/.gemini/policies/envgate.toml")).not.toContain(
    "allow",
  );
});
