// The sweep and the scrub, on transcripts that the real agents wrote.
import { expect } from "vitest";
import { fake } from "../support/world";
import { ENVGATE, itInMachine, runInMachine } from "./support/machine";
import { RECIPES } from "./support/recipes";

const [IN_DOTENV, IN_HOME, FROM_COMMAND] = [fake("d"), fake("h", 39), fake("ghp_", 36)];
const SECRETS = { IN_DOTENV, IN_HOME, FROM_COMMAND };
const TITLES = ["SHOP_PASSWORD", "a github token", "aws_secret_access_key"];
const envgate = ENVGATE["this Node"].join(" ");

/** The script prints them once, so that what a resumed conversation sends can come only from its transcript. */
const FILES = {
  "home/project/.env": `SHOP_PASSWORD=${IN_DOTENV}\n`,
  "home/.aws/credentials": `[default]\naws_secret_access_key = ${IN_HOME}\n`,
  "home/project/show": `#!/bin/sh\n[ -e shown ] && exit; touch shown; cat .env ~/.aws/credentials
    echo "Token: ${FROM_COMMAND.slice(0, 9)}""${FROM_COMMAND.slice(9)}"\n`,
};

const CONVERSATIONS = {
  claude: ["claude --allowedTools=Bash -p", "claude --allowedTools=Bash --continue -p"],
  codex: ["codex exec --dangerously-bypass-approvals-and-sandbox", "codex exec resume --last"],
  gemini: ["gemini --yolo -p", "gemini --yolo --resume latest -p"],
  opencode: ["opencode run -m anthropic/claude-sonnet-4-5", "opencode run -m anthropic/claude-sonnet-4-5 --continue"],
};

function runScript(agent, script) {
  const recipe = RECIPES[agent];
  const files = { ...recipe.files, ...FILES };
  return runInMachine(["sh", "-c", script], { ...recipe, files, shell: "./show", watch: SECRETS, timeout: 200_000 });
}

const secretsIn = (run, file) => JSON.parse(run.read(file)).checks[0].findings.flatMap(({ secret }) => secret ?? []);

itInMachine.each(Object.keys(CONVERSATIONS))(
  "finds and scrubs what %s saw, and its conversation resumes",
  { timeout: 240_000 },
  async (agent) => {
    const [begin, resume] = CONVERSATIONS[agent];
    const run = await runScript(
      agent,
      `${begin} word-a </dev/null; cd; ${envgate} leaks --json >found.json; set -e; ${envgate} leaks --scrub --yes
      ${envgate} leaks --json >left.json; cd project; ${resume} word-b </dev/null`,
    );
    expect(run.exit, run.output).toBe(0);
    const found = secretsIn(run, "home/found.json");
    expect(found.map(({ title }) => title)).toEqual(expect.arrayContaining(TITLES));
    expect(found.flatMap(({ seenBy }) => seenBy).every((it) => it.agent === agent && it.masked === "never")).toBe(true);
    expect(secretsIn(run, "home/left.json")).toEqual([]);
    const resumed = run.requests.map(({ body }) => JSON.stringify(body)).filter((it) => /word-a.*word-b/.test(it));
    expect(resumed.join()).toContain("SHOP_PASSWORD=REDACTED");
    for (const value of Object.values(SECRETS)) expect(resumed.join()).not.toContain(value);
  },
);

itInMachine("says that the mask kept from the model what Claude read", async () => {
  const run = await runScript(
    "claude",
    `${envgate} run -- ${CONVERSATIONS.claude[0]} go </dev/null; ${envgate} leaks --json >~/found.json`,
  );
  expect(run.leaked).toEqual([]);
  const masked = secretsIn(run, "home/found.json").map(({ title, seenBy }) => [title, seenBy[0].masked]);
  expect(masked.sort()).toEqual(TITLES.map((title) => [title, "always"]));
});

const RUNNING = ["claude", "codex"].flatMap((agent) => [
  [agent, "by itself", ""],
  [agent, "under the guard", `${envgate} run --guard --`],
]);

itInMachine.each(RUNNING)("leaves alone the conversation of a %s that runs %s", async (agent, _, launcher) => {
  const recipe = RECIPES[agent];
  const scrub = `until [ -e waiting ]; do sleep 0.1; done; sleep 1; ${envgate} leaks --scrub --yes >~/said; touch go`;
  const run = await runInMachine(["sh", "-c", `(${scrub}) & ${launcher} ${CONVERSATIONS[agent][0]} go </dev/null`], {
    ...recipe,
    files: { ...recipe.files, ...FILES },
    earlierCommands: ["./show"],
    shell: "touch waiting; until [ -e go ]; do sleep 0.1; done",
  });
  expect(run.read("home/said"), run.output).toMatch(/\.jsonl: it is in use/);
});
