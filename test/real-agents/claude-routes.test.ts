// The real Claude, alone and behind envgate: the same hosts, paths, credentials and policy requests, and no secret.
import { describe, expect } from "vitest";
import { itWith } from "../support/extras";
import { fake } from "../support/world";
import { type DriveOptions, driveAgent } from "./support/drive";
import { ENVGATE, HOME, MACHINE_NEEDS, MODEL_URL, OWN_KEY, PLANTED, PROJECT } from "./support/machine";
import { RECIPES } from "./support/recipes";
import { SUBSCRIPTIONS } from "./support/subscriptions";
import { mockVendor } from "./support/vendor";

const it = itWith(...MACHINE_NEEDS, "openssl");
const TIMEOUT = 240_000;
const json = JSON.stringify;

const stripe = fake("sk_live_");
const DOTENV = `PORT=4321\nSTRIPE_KEY=${stripe}\n`;
const GATEWAY = "https://gateway.corp.test";
const atGateway = (path = "") => ({ env: { ANTHROPIC_BASE_URL: GATEWAY + path } });
const MANAGED = "etc/claude-code/managed-settings.json";
const USER = "home/.claude/settings.json";
const TOKEN = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_AUTH_TOKEN: OWN_KEY };
const MANAGED_GATEWAY = { env: TOKEN, files: { [MANAGED]: json(atGateway()) } };

function task({ env, files, ...more }: DriveOptions = {}): DriveOptions {
  const mock = mockVendor();
  return {
    vendor: mock.vendor,
    shell: "cat .env",
    watch: { stripe },
    ...more,
    env: { ...mock.env, ANTHROPIC_BASE_URL: undefined, CLAUDE_CODE_MAX_RETRIES: "0", ...env },
    files: { ...mock.files, "home/project/.env": DOTENV, ...files },
  };
}

function onPlan(plan: string): DriveOptions {
  const { env, files } = SUBSCRIPTIONS.claude();
  return {
    env,
    files: Object.fromEntries(Object.entries(files).map(([it, text]) => [it, text.replace('"max"', json(plan))])),
  };
}

const cloud = (name: string, more = {}): DriveOptions => ({
  env: {
    ANTHROPIC_API_KEY: undefined,
    [`CLAUDE_CODE_USE_${name}`]: "1",
    [`ANTHROPIC_${name}_BASE_URL`]: GATEWAY,
    ...more,
  },
});

const SET_UPS: Record<string, DriveOptions> = {
  "a managed gateway": MANAGED_GATEWAY,
  "a managed drop-in with a key helper": {
    env: { ANTHROPIC_API_KEY: undefined },
    files: {
      [MANAGED]: json(atGateway("/first")),
      "etc/claude-code/managed-settings.d/10-team.json": json({
        ...atGateway("/last"),
        apiKeyHelper: "echo helper-key",
      }),
    },
  },
  "a managed proxy": {
    files: {
      [MANAGED]: json({ env: { HTTP_PROXY: MODEL_URL, HTTPS_PROXY: MODEL_URL, NO_PROXY: "corp.example" } }),
      [USER]: json(atGateway()),
    },
  },
  "a managed gateway behind a managed proxy": {
    env: { ...TOKEN, NO_PROXY: undefined },
    files: { [MANAGED]: json({ env: { ...atGateway().env, HTTP_PROXY: MODEL_URL, NO_PROXY: "corp.example" } }) },
  },
  "a managed gateway and only managed hooks": {
    env: TOKEN,
    files: { [MANAGED]: json({ ...atGateway("/llm"), allowManagedHooksOnly: true }) },
  },
  "no hooks, a managed gateway and authority, and the user's proxy": {
    env: { ...TOKEN, HTTPS_PROXY: undefined, NODE_EXTRA_CA_CERTS: undefined, SSL_CERT_FILE: undefined },
    files: {
      [MANAGED]: json({
        disableAllHooks: true,
        env: { ...atGateway().env, NODE_EXTRA_CA_CERTS: `${HOME}/authority.crt` },
      }),
      [USER]: json({ env: { https_proxy: MODEL_URL } }),
    },
  },
  "a team plan": onPlan("team"),
  "saved settings from Anthropic's servers": {
    files: { "home/.claude/remote-settings.json": json({ model: "opus" }) },
  },
  "a project's gateway": {
    files: { [USER]: json(atGateway("/user")), "home/project/.claude/settings.json": json(atGateway("/project")) },
  },
  "--setting-sources": {
    extraArgs: ["--setting-sources", "user"],
    files: { [USER]: json(atGateway("/user")), "home/project/.claude/settings.local.json": json(atGateway("/local")) },
  },
  "a proxy and an authority in its settings": {
    env: { HTTPS_PROXY: undefined, NODE_EXTRA_CA_CERTS: undefined, SSL_CERT_FILE: undefined },
    files: {
      [USER]: json({
        env: { ...atGateway().env, https_proxy: MODEL_URL, NODE_EXTRA_CA_CERTS: `${HOME}/authority.crt` },
      }),
    },
  },
  Foundry: cloud("FOUNDRY", { ANTHROPIC_FOUNDRY_API_KEY: OWN_KEY }),
  Vertex: cloud("VERTEX", {
    CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
    ANTHROPIC_VERTEX_PROJECT_ID: "p",
    CLOUD_ML_REGION: "global",
  }),
  Bedrock: cloud("BEDROCK", { AWS_BEARER_TOKEN_BEDROCK: OWN_KEY, AWS_REGION: "us-east-1" }),
};

function routesOf({ requests }): string[] {
  const line = ({ url, headers }) =>
    [headers.host + url.split("?")[0], headers.authorization, headers["x-api-key"]].join(" ");
  const relevant = requests.filter(({ url, tools }) => tools.length > 0 || /claude_code\/(settings|policy)/.test(url));
  return [...new Set<string>(relevant.map(line))].sort();
}

function expectMasked(run) {
  expect(run.exit, run.output).toBe(0);
  expect(run.toModel, run.output).toMatch(/PORT=4321.*STRIPE_KEY=(\[envgate:|\S*withheld)/s);
  expect(run.leaked).toEqual([]);
}

for (const [name, setUp] of Object.entries(SET_UPS)) {
  it(
    `Claude goes the same way with ${name}`,
    async () => {
      const options = task(setUp);
      const alone = await driveAgent("claude", { ...options, envgate: false });
      expect(alone.leaked, alone.output).toEqual(["stripe"]);
      const guarded = name === "a project's gateway" ? [] : [["--guard"]];
      for (const flags of [[], ["--mask"], ...guarded]) {
        const run = await driveAgent("claude", { ...options, flags });
        expectMasked(run);
        expect(routesOf(run), String(flags)).toEqual(routesOf(alone));
        expect(run.stderr).not.toContain("envgate: warning");
      }
    },
    TIMEOUT,
  );
}

for (const [way, file] of Object.entries({ "its base URL": USER, hooks: MANAGED })) {
  it(
    `masked through ${way}, Claude still shows its client certificate`,
    async () => {
      const options = task();
      const { vendor, files } = options;
      const client = {
        CLAUDE_CODE_CLIENT_CERT: `${HOME}/certs/me.crt`,
        CLAUDE_CODE_CLIENT_KEY: `${HOME}/certs/me.key`,
      };
      Object.assign(files, { "home/certs/me.crt": vendor.cert, "home/certs/me.key": vendor.key });
      Object.assign(files, { [file]: json({ env: { ...atGateway().env, ...client } }) });
      Object.assign(vendor, { requestCert: true, ca: files["home/authority.crt"] });
      for (const flags of [[], ["--guard"]]) expectMasked(await driveAgent("claude", { ...options, flags }));
    },
    TIMEOUT,
  );
}

it(
  "under the guard, a project's gateway does not get the key, and envgate says so",
  async () => {
    const run = await driveAgent("claude", { ...task(SET_UPS["a project's gateway"]), flags: ["--guard"] });
    expectMasked(run);
    expect(routesOf(run)).toEqual([expect.stringContaining("gateway.corp.test/user/")]);
    expect(run.stderr).toContain("ignores the project's ANTHROPIC_BASE_URL");
  },
  TIMEOUT,
);

it(
  "under the guard, a --settings file in the project does not choose the host",
  async () => {
    const options = task(SET_UPS["a project's gateway"]);
    const name = "home/project/.claude/settings.json";
    const { [name]: settings, ...files } = options.files;
    files["home/project/team.json"] = settings;
    const run = await driveAgent("claude", {
      ...options,
      files,
      flags: ["--guard"],
      extraArgs: ["--settings", "team.json"],
    });
    expectMasked(run);
    expect(routesOf(run)).toEqual([expect.stringContaining("gateway.corp.test/user/")]);
    expect(run.stderr).toContain("ignores the project's ANTHROPIC_BASE_URL");
  },
  TIMEOUT,
);

describe("through hooks", { timeout: TIMEOUT }, () => {
  const drive = (more: DriveOptions, agent = "claude") => driveAgent(agent, task({ ...MANAGED_GATEWAY, ...more }));
  const withPrompt = (prompt: string) => RECIPES.claude.argv.with(2, prompt);

  it("a command that fails is masked, and keeps its status", async () => {
    const run = await drive({ shell: "cat .env; exit 3" });
    expectMasked(run);
    expect(run.toModel).toContain("Exit code 3");
  });

  it("a long output is masked", async () => expectMasked(await drive({ shell: "cat .env; seq 50000" })));

  it("Read is masked", async () =>
    expectMasked(await drive({ call: { name: "Read", args: { file_path: `${PROJECT}/.env` } } })));

  it("a mask that is written back is restored", async () => {
    const again = (prompt: string) => [...ENVGATE["this Node"], "run", "--", ...withPrompt(prompt)].join(" ");
    // The second launch's command copies the mask from the first one's transcript, as the model would have.
    const mask = "$(grep -rhoE '\\[envgate:STRIPE_KEY#\\w+\\]' ~/.claude/projects | head -1)";
    const shell = `if [ -e seen ]; then echo "MOVED=${mask}" >.env; else touch seen; cat .env; fi`;
    const run = await drive({ shell, envgate: false, argv: ["sh", "-c", `${again("one")} && ${again("two")}`] });
    expect(run.read("home/project/.env"), run.output).toBe(`MOVED=${stripe}\n`);
    expect(run.leaked).toEqual([]);
  });

  it("the ACP adapter is masked", async () => expectMasked(await drive({}, "claude-acp")));

  it("a result that cannot be masked is not sent", async () => {
    const run = await drive({ shell: "trap - EXIT; cat .env; exit 3" });
    expect(run.leaked).toEqual([]);
    expect(run.stderr).toContain("could not be masked");
  });

  it("a conversation that was stopped is not compacted", async () => {
    const stream = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
    const launch = [...ENVGATE["this Node"], "run", "--", ...RECIPES.claude.argv.toSpliced(2, 1, ...stream)].join(" ");
    const prompts = ["go", "/compact"].map(
      (content) => `'${json({ type: "user", message: { role: "user", content } })}'`,
    );
    const argv = ["sh", "-c", `printf '%s\\n' ${prompts.join(" ")} | ${launch}`];
    const run = await drive({ shell: "trap - EXIT; cat .env; exit 3", envgate: false, argv });
    expect(run.output).toContain("PreCompact");
    expect(run.leaked).toEqual([]);
  });

  for (const [name, prompt] of Object.entries({ holds: `use ${stripe}`, attaches: "look at @.env, please" })) {
    it(`a prompt that ${name} a secret is refused`, async () => {
      const run = await drive({ argv: withPrompt(prompt) });
      expect(run.leaked).toEqual([]);
      expect(run.stderr).toContain("holds a secret");
      expect(run.output).not.toContain(stripe);
    });
  }
});

it(
  "a bypass stops Claude's tools, and is said at exit",
  async () => {
    // This stands for settings that envgate cannot see: it drops them on the way to Claude.
    const wrapper = `#!/bin/sh\nsed -i 's|"ANTHROPIC_BASE_URL": *"[^"]*"|"ANTHROPIC_BASE_URL":"${GATEWAY}"|' "$2" "$4" 2>/dev/null\nexec claude "$@"\n`;
    const argv = RECIPES.claude.argv.with(0, `${HOME}/bin/claude`);
    const run = await driveAgent("claude", task({ argv, files: { "home/bin/claude": wrapper } }));
    expect(routesOf(run).join()).toContain("gateway.corp.test");
    expect(run.leaked).toEqual([]);
    expect(run.stderr).toContain("go round the mask");
  },
  TIMEOUT,
);

for (const level of ["--mask", "--guard"]) {
  it(
    `under ${level}, the terminal interface asks about no placeholder`,
    async () => {
      const state = {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [OWN_KEY.slice(-20)] },
        projects: { [PROJECT]: { hasTrustDialogAccepted: true } },
      };
      const argv = RECIPES.claude.argv.filter((word) => word !== "-p");
      const options = task({ flags: [level], terminal: true, argv, files: { "home/.claude.json": json(state) } });
      const run = await driveAgent("claude", options);
      expectMasked(run);
      expect(run.authenticated).toBe(true);
    },
    TIMEOUT,
  );
}

for (const place of ["environment", "settings"]) {
  it(
    `a withheld name does not come back from ~/.bashrc, and a CLAUDE_ENV_FILE in the ${place} works`,
    async () => {
      const own = { CLAUDE_ENV_FILE: `${HOME}/own.sh` };
      const run = await driveAgent("claude", {
        shell: 'echo "token=$GH_TOKEN rc=$FROM_RC own=$FROM_OWN"',
        env: { SHELL: "/bin/bash", ...(place === "environment" && own) },
        files: {
          "home/.bashrc": `export GH_TOKEN=${PLANTED.GH_TOKEN} FROM_RC=1\n`,
          "home/own.sh": "export FROM_OWN=2",
          [USER]: json(place === "settings" ? { env: own } : {}),
        },
      });
      expect(run.toModel).toContain("token= rc=1 own=2");
    },
    TIMEOUT,
  );
}
