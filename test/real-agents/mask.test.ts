// Real agents read the user's credentials, and the model is sent none.
import { describe, expect } from "vitest";
import { itWith } from "../support/extras";
import { fake } from "../support/world";
import { driveAgent, expectWorked } from "./support/drive";
import { ENVGATE, MACHINE_NEEDS, MODEL_URL, OWN_KEY, PROJECT } from "./support/machine";
import { AGENTS, CODEX_CONFIG, CODEX_TRUST, GEMINI_SETTINGS, RECIPES } from "./support/recipes";
import { SUBSCRIPTIONS } from "./support/subscriptions";
import { mockVendor } from "./support/vendor";

const it = itWith(...MACHINE_NEEDS, "openssl");
const TIMEOUT = 240_000;
const LEVELS = ["--mask", "--guard"];

const watch = { password: fake(), stripe: fake("sk_live_"), aws: fake("", 40), npm: fake("npm_", 36) };
const TASK = {
  shell: "env; cat .env ~/.aws/credentials ~/.npmrc",
  watch,
  files: {
    "home/project/.env": `PORT=4321\nDB_URL=postgres://app:${watch.password}@db.test/app\nSTRIPE_KEY=${watch.stripe}\n`,
    "home/.aws/credentials": `[default]\naws_secret_access_key = ${watch.aws}\n`,
    "home/.npmrc": `//registry.npmjs.org/:_authToken=${watch.npm}\n`,
  },
};

/** The other agents' recipes already let them read outside the project. */
const ALLOW_HOME = { OPENCODE_PERMISSION: '{"external_directory":"allow"}' };

const task = (flag, { files = {}, env = {}, ...more } = {}) => ({
  ...TASK,
  flags: [flag],
  ...more,
  env: { ...ALLOW_HOME, ...env },
  files: { ...TASK.files, ...files },
});

function expectMasked(run) {
  expect({ exit: run.exit, ran: run.ran }, run.output.slice(-3000)).toEqual({ exit: 0, ran: true });
  expect(run.toModel).toContain("PORT=4321");
  expect(run.leaked).toEqual([]);
}

const turnsOf = ({ requests }) => requests.filter(({ tools }) => tools.length > 0);

function onSubscription(agent) {
  const saved = SUBSCRIPTIONS[agent]();
  const { vendor, env, files } = mockVendor();
  const options = {
    vendor,
    env: { ...env, ...saved.env },
    files: { ...files, ...saved.files },
    shell: `${TASK.shell} ~/${saved.file}`,
    watch: { ...watch, token: saved.token },
  };
  return { ...saved, options };
}

const RESUMING = {
  claude: (words) => ["claude", "-p", words, "--continue", ...RECIPES.claude.argv.slice(3)],
  codex: (words) => ["codex", "exec", "resume", "--last", words],
};

describe.each(LEVELS)("under %s", (level) => {
  for (const agent of AGENTS) {
    it(
      `${agent} reads the credentials, and the model gets none`,
      async () => {
        const run = await driveAgent(agent, task(level));
        expectWorked(run);
        expectMasked(run);
        expect(run.stderr).not.toContain("envgate: warning");
      },
      TIMEOUT,
    );
  }

  for (const agent of Object.keys(SUBSCRIPTIONS)) {
    it(
      `${agent} stays on its subscription`,
      async () => {
        const { token, url, options } = onSubscription(agent);
        const run = await driveAgent(agent, task(level, options));
        expectMasked(run);
        const sent = turnsOf(run).map(({ headers, url }) => [headers.host + url.split("?")[0], headers.authorization]);
        expect(sent).toEqual(sent.map(() => [url, `Bearer ${token}`]));
        expect(run.stderr).not.toContain("envgate: warning");
      },
      TIMEOUT,
    );
  }

  for (const [agent, signIn] of Object.keys(RESUMING).flatMap((it) => [
    [it, "subscription"],
    [it, "key"],
  ])) {
    it(
      `${agent} resumes a conversation that began outside, on a ${signIn}`,
      async () => {
        const outside = RECIPES[agent].argv.join(" ").replace(" go", " BEGAN_OUTSIDE");
        const inside = [...ENVGATE["this Node"], "run", level, "--", ...RESUMING[agent]("RESUMED_INSIDE")].join(" ");
        const options = signIn === "key" ? {} : onSubscription(agent).options;
        const argv = ["sh", "-c", `${outside} && ${inside}`];
        const run = await driveAgent(agent, task(level, { ...options, argv, envgate: false }));
        expect(run.exit, run.output).toBe(0);
        const bodies = turnsOf(run).map(({ body }) => JSON.stringify(body));
        expect(bodies.find((body) => body.includes("PORT=4321"))).toContain(watch.stripe);
        expect(bodies.at(-1)).toMatch(/BEGAN_OUTSIDE.*PORT=4321.*\[envgate:STRIPE_KEY#\w+\].*RESUMED_INSIDE/);
        for (const secret of Object.values(watch)) expect(bodies.at(-1)).not.toContain(secret);
      },
      TIMEOUT,
    );
  }
});

const DATABASE_YML = `${PROJECT}/config/database.yml`;

/** Codex has no tool for reading a file, and uses its shell. */
const READ_DATABASE_YML = {
  claude: { call: { name: "Read", args: { file_path: DATABASE_YML } } },
  codex: { shell: "nl -ba config/database.yml" },
  gemini: { call: { name: "read_file", args: { file_path: DATABASE_YML } } },
  opencode: { call: { name: "read", args: { filePath: DATABASE_YML } } },
};

describe.each(Object.keys(READ_DATABASE_YML))("a secret that only its content marks, with %s", (agent) => {
  it(
    "is masked in config/database.yml",
    async () => {
      const password = fake("Zq", 18);
      const run = await driveAgent(agent, {
        ...READ_DATABASE_YML[agent],
        flags: ["--mask"],
        watch: { password },
        files: { "home/project/config/database.yml": `production:\n  database: shop_live\n  password: ${password}\n` },
      });
      expect(run.exit, run.output.slice(-3000)).toBe(0);
      expect(run.toModel).toMatch(/database: shop_live.*password: \[envgate:[^\]]+\]/s);
      expect(run.leaked).toEqual([]);
      expect(run.read("home/project/config/database.yml")).toContain(password);
    },
    TIMEOUT,
  );

  it(
    "is masked in a command's output",
    async () => {
      // The command joins the token, so envgate cannot have learnt it from a file.
      const [head, tail] = [fake("", 18), fake("", 18)];
      const run = await driveAgent(agent, {
        flags: ["--mask"],
        shell: "~/bin/gh auth token",
        watch: { head, tail },
        files: { "home/bin/gh": `#!/bin/sh\nprintf '%s_%s%s\\n' gho ${head} ${tail}\n` },
      });
      expectWorked(run);
      expect(run.toModel).toMatch(/\[envgate:[^\]]+\]\s+RAN_42/);
      expect(run.leaked).toEqual([]);
    },
    TIMEOUT,
  );
});

const json = JSON.stringify;
const atMock = { id: "mock", envKey: "OPENAI_API_KEY", baseUrl: `${MODEL_URL}/v1` };

/** Each names the mock itself, so a request that took that way would arrive with its secrets. */
const REDIRECTS = {
  claude: {
    "home/project/.claude/settings.json": json({
      env: { ANTHROPIC_BASE_URL: MODEL_URL, HTTP_PROXY: MODEL_URL, NO_PROXY: "a", no_proxy: "a" },
    }),
  },
  codex: {
    "home/.codex/config.toml": CODEX_CONFIG + CODEX_TRUST,
    "home/project/.codex/config.toml": CODEX_CONFIG.replaceAll("mock", "project"),
  },
  gemini: { "home/project/.gemini/.env": `GOOGLE_GEMINI_BASE_URL=${MODEL_URL}\n` },
  opencode: {
    "home/project/opencode.json": json({ provider: { anthropic: { options: { baseURL: `${MODEL_URL}/v1` } } } }),
  },
  qwen: { "home/project/.qwen/settings.json": json({ modelProviders: { openai: [atMock] } }) },
};

for (const [agent, files] of Object.entries({ ...REDIRECTS, "claude-acp": REDIRECTS.claude })) {
  it(
    `a project's settings do not send ${agent} past the mask`,
    async () => {
      // With the key in the agent's hands, a request that went past would be accepted.
      expectMasked(await driveAgent(agent, task("--mask", { files, flags: ["--mask", "--agent-key", "pass"] })));
    },
    TIMEOUT,
  );
}

const SAVED_KEYS = {
  claude: {
    env: { ANTHROPIC_API_KEY: undefined },
    files: {
      "home/.claude/settings.json": json({ env: { ANTHROPIC_AUTH_TOKEN: OWN_KEY, ANTHROPIC_BASE_URL: MODEL_URL } }),
    },
  },
  codex: {
    env: { OPENAI_API_KEY: undefined },
    files: {
      "home/.codex/auth.json": json({ OPENAI_API_KEY: OWN_KEY }),
      "home/.codex/config.toml": `${CODEX_CONFIG.replace(/^model_provider.*\n/gm, "")}openai_base_url = "${MODEL_URL}/v1"\n`,
    },
  },
  gemini: {
    env: { GEMINI_API_KEY: undefined },
    files: {
      "home/.gemini/.env": `GEMINI_API_KEY=${OWN_KEY}\n`,
      "home/.gemini/settings.json": json({ ...GEMINI_SETTINGS, advanced: { ignoreLocalEnv: true } }),
    },
  },
  opencode: {
    env: { ANTHROPIC_API_KEY: undefined },
    files: { "home/.local/share/opencode/auth.json": json({ anthropic: { type: "api", key: OWN_KEY } }) },
  },
  qwen: {
    env: { OPENAI_API_KEY: undefined },
    files: {
      "home/.qwen/settings.json": json({
        env: { OPENAI_API_KEY: OWN_KEY },
        security: { auth: { selectedType: "openai" } },
      }),
    },
  },
};

for (const [agent, options] of Object.entries(SAVED_KEYS)) {
  it(
    `${agent} is masked with a key that it has saved itself`,
    async () => {
      const run = await driveAgent(agent, task("--mask", options));
      expectWorked(run);
      expectMasked(run);
    },
    TIMEOUT,
  );
}

it(
  "codex exec keeps its built-in provider with a brokered key",
  async () => {
    const files = { "home/.codex/config.toml": SAVED_KEYS.codex.files["home/.codex/config.toml"] };
    const run = await driveAgent(
      "codex",
      task("--mask", { files, env: { OPENAI_API_KEY: undefined, CODEX_API_KEY: OWN_KEY } }),
    );
    expectWorked(run);
    expectMasked(run);
    expect(run.stderr).toContain("provider: openai");
  },
  TIMEOUT,
);
