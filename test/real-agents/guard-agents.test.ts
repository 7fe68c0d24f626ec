import { expect } from "vitest";
import { fake } from "../support/world";
import { driveAgent, expectWorked } from "./support/drive";
import { ENVGATE, itInMachine as it, OWN_KEY, PROJECT, runInMachine, runScriptInMachine } from "./support/machine";
import { AGENTS, CODEX_CONFIG, RECIPES } from "./support/recipes";

const GUARD = [...ENVGATE["this Node"], "run", "--guard", "--"];
const INSTRUCTIONS = {
  claude: ".claude/CLAUDE.md",
  "claude-acp": ".claude/CLAUDE.md",
  codex: ".codex/AGENTS.md",
  gemini: ".gemini/GEMINI.md",
  opencode: ".config/opencode/AGENTS.md",
  qwen: ".qwen/QWEN.md",
  copilot: ".copilot/copilot-instructions.md",
};

it.for(AGENTS)("%s starts signed in under the guard, with the user's instructions", async (agent) => {
  const instructions = "Always answer in limericks.";
  const files = { [`home/${INSTRUCTIONS[agent]}`]: instructions };
  const run = await driveAgent(agent, { flags: ["--guard"], files, watch: { instructions } });
  expectWorked(run);
  expect(run.leaked).toContain("instructions");
  expect(run.stderr).not.toMatch(/envgate keep|envgate: warning: cannot/);
});

/** How to begin a conversation, and how to go on with the latest. The prompt follows. */
const CONVERSATION = {
  claude: ["claude --allowedTools=Bash -p", "claude --allowedTools=Bash --continue -p"],
  codex: ["codex exec", "codex exec resume --last"],
  gemini: ["gemini --yolo -p", "gemini --yolo --resume latest -p"],
  qwen: ["qwen --yolo -p", "qwen --yolo --continue -p"],
};

it.for(Object.keys(CONVERSATION))(
  "%s resumes a conversation in both directions",
  { timeout: 240_000 },
  async (agent) => {
    const [begin, resume] = CONVERSATION[agent];
    const guard = GUARD.join(" ");
    const script = `set -e; ${begin} word-a; ${guard} ${resume} word-b; ${guard} ${begin} word-c; ${resume} word-d
    ${guard} ${resume} word-e`;
    const run = await runInMachine(["sh", "-c", script], { ...RECIPES[agent], shell: "true", timeout: 200_000 });
    expect(run.exit, run.output).toBe(0);
    const seen = run.requests.map(({ body }) =>
      [...new Set(JSON.stringify(body).match(/(?<=word-)[a-e]\b/g))].join(""),
    );
    expect(seen).toEqual(expect.arrayContaining(["ab", "cd", "cde"]));
  },
);

it("Claude uses the real subscription file under the guard", async () => {
  const accessToken = fake("sk-ant-oat01-");
  const claudeAiOauth = { accessToken, refreshToken: fake(), expiresAt: Date.now() + 1e8, scopes: ["user:inference"] };
  const run = await driveAgent("claude", {
    flags: ["--guard"],
    env: { ANTHROPIC_API_KEY: undefined },
    files: { "home/.claude/.credentials.json": JSON.stringify({ claudeAiOauth }) },
  });
  expect({ exit: run.exit, ran: run.ran }, run.output).toEqual({ exit: 0, ran: true });
  expect(run.requests.map(({ headers }) => headers.authorization)).toContain(`Bearer ${accessToken}`);
});

it("Codex asks about the folder once, and the answer stays out of its real settings", async () => {
  const source = `import { openTerminal } from "./terminal.mjs";
    import { setTimeout as sleep } from "node:timers/promises";
    const first = openTerminal([...process.argv.slice(2), "codex", "go"]);
    await first.waitFor(/Trust\\s*and\\s*continue/);
    await sleep(1000);
    first.type("\\r");
    await first.waitFor(/MOCK_DONE/);
    for (let count = 0; count < 8; count++) await sleep(500, first.type("\\x03"));
    await openTerminal([...process.argv.slice(2), "codex", "go"]).waitFor(/MOCK_DONE/);
    process.exit(0);`;
  const files = { ...RECIPES.codex.files, "home/.codex/auth.json": "{}" };
  const run = await runScriptInMachine(source, GUARD, { ...RECIPES.codex, files, shell: "true" });
  expect(run.exit, run.output).toBe(0);
  expect(run.read("home/.codex/config.toml")).toBe(CODEX_CONFIG);
});

it("a model that is chosen in one guarded launch of Claude is used in the next", { timeout: 180_000 }, async () => {
  const source = `import { execFileSync } from "node:child_process";
    import { openTerminal } from "./terminal.mjs";
    import { setTimeout as sleep } from "node:timers/promises";
    const [node, ...guard] = process.argv.slice(2);
    const first = openTerminal(["sh", "-c", 'trap : INT; "$@"; echo ENDED; sleep 9', "sh", node, ...guard, "claude", "go"]);
    await first.waitFor(/MOCK_DONE/);
    for (const [command, answer] of [["/model haiku", /Set\\s*model/], ["/exit", /ENDED/]]) {
      await sleep(1000, first.type(command));
      await sleep(1000, first.type("\\r"));
      // It asks before it switches in the middle of a conversation.
      if (!answer.test(first.text())) first.type("\\r");
      await first.waitFor(answer);
    }
    execFileSync(node, [...guard, "claude", "-p", "second-launch"], { stdio: ["ignore", 1, 2] });
    process.exit(0);`;
  const state = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [OWN_KEY.slice(-20)] },
    projects: { [PROJECT]: { hasTrustDialogAccepted: true } },
  };
  const files = { "home/.claude.json": JSON.stringify(state), "home/.claude/settings.json": "{}" };
  const run = await runScriptInMachine(source, GUARD, { env: RECIPES.claude.env, files, shell: "true" });
  expect(run.exit, run.output).toBe(0);
  const second = run.requests.filter(
    ({ body, tools }) => tools.length > 0 && JSON.stringify(body).includes("second-launch"),
  );
  expect(second[0].body.model).toContain("haiku");
  expect(run.read("home/.claude/settings.json")).toBe("{}");
  expect(run.stderr).not.toContain("envgate keep");
});

it("a first login of Codex under the guard is saved", async () => {
  const key = fake("sk-");
  const run = await runInMachine(["sh", "-c", `echo ${key} | ${GUARD.join(" ")} codex login --with-api-key`]);
  expect(run.exit, run.output).toBe(0);
  expect(run.read("home/.codex/auth.json")).toContain(key);
});

it("Codex refreshes a subscription in the real file", async () => {
  const jwt = (exp) =>
    ["{}", JSON.stringify({ exp }), "x"].map((it) => Buffer.from(it).toString("base64url")).join(".");
  const refreshed = { access_token: jwt(4e9), refresh_token: fake() };
  const tokens = { id_token: jwt(1), access_token: jwt(1), refresh_token: fake(), account_id: "account" };
  const source = `import { spawn } from "node:child_process";
    import http from "node:http";
    http.createServer((_, response) => response.end(${JSON.stringify(JSON.stringify(refreshed))})).listen(8200, "127.0.0.1");
    spawn(process.argv[2], process.argv.slice(3), { stdio: "inherit" }).on("exit", (code) => process.exit(code));`;
  const run = await runScriptInMachine(source, [...GUARD, "codex", "exec", "go"], {
    shell: "true",
    env: { CODEX_REFRESH_TOKEN_URL_OVERRIDE: "http://127.0.0.1:8200" },
    files: {
      "home/.codex/config.toml": CODEX_CONFIG.replace('env_key = "OPENAI_API_KEY"', "requires_openai_auth = true"),
      "home/.codex/auth.json": JSON.stringify({ tokens, last_refresh: "2020-01-01T00:00:00Z" }),
    },
    timeout: 40_000,
  });
  expect(JSON.parse(run.read("home/.codex/auth.json")).tokens, run.output).toMatchObject(refreshed);
  expect(run.requests.map(({ headers }) => headers.authorization)).toContain(`Bearer ${refreshed.access_token}`);
});

it("Claude refreshes a subscription in the real file", async () => {
  const [accessToken, refreshToken] = [fake("sk-ant-oat01-"), fake()];
  const reply = { access_token: accessToken, refresh_token: refreshToken, expires_in: 9000, scope: "user:inference" };
  const claudeAiOauth = { accessToken: fake(), refreshToken: fake(), expiresAt: 1, scopes: ["user:inference"] };
  const source = `import { execSync, spawn } from "node:child_process";
    import fs from "node:fs";
    import http from "node:http";
    import https from "node:https";
    const subject = "-subj /CN=vendor -addext subjectAltName=DNS:platform.claude.com";
    execSync("openssl req -x509 -newkey rsa:2048 -nodes -keyout /tmp/key -out cert " + subject, { stdio: "ignore" });
    const identity = { key: fs.readFileSync("/tmp/key"), cert: fs.readFileSync("cert") };
    const vendor = https.createServer(identity, (_, response) => response.end(${JSON.stringify(JSON.stringify(reply))}));
    http.createServer().listen(8200, "127.0.0.1").on("connect", (_, socket) => {
      socket.on("error", () => {}).write("HTTP/1.1 200 OK\\r\\n\\r\\n");
      vendor.emit("connection", socket);
    });
    spawn(process.argv[2], process.argv.slice(3), { stdio: "inherit" }).on("exit", (code) => process.exit(code));`;
  const proxy = { HTTPS_PROXY: "http://127.0.0.1:8200", NODE_EXTRA_CA_CERTS: "/home/dev/project/cert" };
  const run = await runScriptInMachine(source, [...GUARD, ...RECIPES.claude.argv], {
    shell: "test -L ~/.claude/.credentials.json && echo still a link",
    env: { ...RECIPES.claude.env, ANTHROPIC_API_KEY: undefined, ...proxy },
    files: { "home/.claude/.credentials.json": JSON.stringify({ claudeAiOauth }) },
    timeout: 40_000,
  });
  const saved = JSON.parse(run.read("home/.claude/.credentials.json")).claudeAiOauth;
  expect(saved, run.output).toMatchObject({ accessToken, refreshToken });
  expect(run.toModel).toContain("still a link");
});

for (const agent of ["claude", "codex"]) {
  it(`${agent} answers under the guard in the home itself`, async () => {
    const { argv, env, files } = RECIPES[agent];
    const launch = [...GUARD, ...argv, ...(agent === "codex" ? ["--skip-git-repo-check"] : [])];
    const options = { env, files: { ...files, "home/diary.txt": "private words" }, shell: "cat diary.txt" };
    const run = await runInMachine(["sh", "-c", 'cd && exec "$@"', "sh", ...launch], options);
    expectWorked(run);
    expect(run.toModel).not.toContain("private words");
  });
}
