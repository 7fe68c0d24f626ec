// Runs the steps of action.yml, and the GitLab recipe of docs/ci.md, as their runners would.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { EXTRAS, itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld, ROOT } from "../support/world";

const read = (file) => fs.readFileSync(path.resolve(ROOT, file), "utf8");
const ACTION = parse(read("action.yml"));
const [WORKFLOW, GITLAB] = [...read("docs/ci.md").matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
const ACTIONLINT = `${EXTRAS}/actionlint/bin/actionlint`;
const TOKEN = fake("npm_", 36);

/** A shallow checkout of a pull request, which therefore lacks the base commit. `agent` is a shell script. */
function pullRequest({ agent, base = "", head = base, variables = {} }) {
  const world = makeWorld({ CI: "true", NPM_TOKEN: TOKEN, ANTHROPIC_API_KEY: fake("sk-ant-"), ...variables });
  const origin = `${world.root}/origin`;
  const git = (...args) => world.exec("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args]).stdout;
  git("init", "-b", "main", origin);
  function commit(config) {
    if (config) world.write(`${origin}/envgate.toml`, config);
    git("-C", origin, "add", ".");
    git("-C", origin, "commit", "--allow-empty", "-m", "change");
    return git("-C", origin, "rev-parse", "HEAD").trim();
  }
  const baseSha = commit(base);
  git("-C", origin, "checkout", "-b", "change");
  const headSha = commit(head);
  git("clone", "--depth=1", `file://${origin}`, ".");
  world.script("claude", `echo agent-ran\n${agent}`);
  // A copy, since a test changes it.
  const installed = `${world.root}/lib/node_modules/envgate`;
  for (const name of ["bin", "dist", "package.json"]) {
    const filter = (file) => !/\.cache|dist\/types/.test(path.relative(ROOT, file));
    fs.cpSync(`${ROOT}/${name}`, `${installed}/${name}`, { recursive: true, filter });
  }
  return { ...world, baseSha, headSha, installed };
}

function onGithub(world, given = {}, pullRequest = {}) {
  const defaults = Object.entries(ACTION.inputs).map(([name, input]) => [name, input.default]);
  const inputs = { ...Object.fromEntries(defaults), command: "claude -p", level: "filter", token: fake(), ...given };
  const event = JSON.stringify({ pull_request: { base: { sha: world.baseSha }, ...pullRequest } });
  const names = ["GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];
  const files = Object.fromEntries(names.map((name) => [name, world.write(`work/_temp/commands/${name}`, "")]));
  const runner = {
    ...files,
    GITHUB_ACTIONS: "true",
    GITHUB_ACTION_PATH: world.installed,
    GITHUB_EVENT_PATH: world.write("work/_temp/event.json", event),
    GITHUB_SERVER_URL: `file://${world.root}`,
    GITHUB_REPOSITORY: "origin",
    GITHUB_SHA: world.headSha,
    RUNNER_TEMP: `${world.home}/work/_temp`,
  };
  let [status, log] = [0, ""];
  for (const step of ACTION.runs.steps) {
    const own = Object.entries(step.env).map(([name, value]) => [name, inputs[/inputs\.(\S+)/.exec(value)[1]]]);
    const result = world.exec("sh", ["-ec", step.run], { env: { ...runner, ...Object.fromEntries(own) } });
    log += result.stdout + result.stderr;
    status = result.status;
    if (status !== 0) break;
  }
  const written = Object.fromEntries(names.map((name) => [name, read(files[name])]));
  const sarif = /^report-file=(.+)/m.exec(written.GITHUB_OUTPUT)?.[1];
  const report = sarif ? read(sarif) : "";
  const results = report ? JSON.parse(report).runs[0].results : [];
  const failures = [...new Set(results.filter(({ level }) => level === "error").map(({ ruleId }) => ruleId))];
  return { status, log, failures, results, written, published: log + report + written.GITHUB_STEP_SUMMARY };
}

const variableOf = (input) => `ENVGATE_CI_${input.toUpperCase().replace("-", "_")}`;

function onGitlab(world, given = {}) {
  const { variables, script, artifacts } = parse(GITLAB).agent;
  const env = {
    ...variables,
    ...Object.fromEntries(Object.entries(given).map(([name, value]) => [variableOf(name), value])),
    npm_config_prefix: world.root,
    GITLAB_CI: "true",
    CI_COMMIT_SHA: world.headSha,
    CI_REPOSITORY_URL: `file://${world.root}/origin`,
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
  };
  const { status, stdout, stderr } = world.exec("sh", ["-ec", script.join("\n")], { env });
  const report = world.read(`project/${artifacts.reports.junit}`);
  const failures = [...report.matchAll(/name="([^"]+)">\s*<failure/g)].map(([, id]) => id);
  expect(report).toContain(`failures="${failures.length}"`);
  return { status, log: stdout + stderr, failures, published: stdout + stderr + report };
}

const PASSES = '[profiles.default]\npass = ["NPM_TOKEN"]\n';

describe.each([
  ["GitHub", onGithub],
  ["GitLab", onGitlab],
])("on %s", (_, run) => {
  it.each([
    ["a clean agent", { agent: 'echo "[$NPM_TOKEN]"' }, 0, []],
    ["a clean agent that fails", { agent: "exit 7" }, 7, []],
    ["an agent that prints a token", { agent: "env", base: PASSES }, 1, ["leak.artefacts"]],
    ["an agent that leaks and exits 1", { agent: "env > out; exit 1", base: PASSES }, 1, ["leak.artefacts"]],
  ])("%s", (_, job, status, failures) => {
    const result = run(pullRequest(job));
    expect(result, result.log).toMatchObject({ status, failures });
    expect(result.log.includes("agent-ran")).toBe(failures.length === 0);
    expect(result.published).not.toContain(TOKEN);
  });

  it("searches when the doctor fails, and does not start the agent", () => {
    const world = pullRequest({ agent: "touch ran", base: 'default_profile = "permissive"' });
    world.write("project/build.log", TOKEN);
    expect(run(world)).toMatchObject({ status: 1, failures: ["leak.environment", "leak.artefacts"] });
    expect(fs.existsSync(`${world.project}/ran`)).toBe(false);
  });

  it("masks a wrapper script that is told its agent, and starts none that cannot be masked", () => {
    const world = pullRequest({ agent: 'echo "$ANTHROPIC_BASE_URL" > url' });
    world.script("review", 'exec claude "$@"');
    const inputs = { level: "mask", command: "review" };
    for (const agent of ["", "aider"]) {
      expect(run(world, { ...inputs, agent })).toMatchObject({ status: 1, failures: ["agent.mask"] });
    }
    expect(fs.existsSync(`${world.project}/url`)).toBe(false);
    const result = run(world, { ...inputs, agent: "claude" });
    expect(result.status, result.log).toBe(0);
    expect(world.read("project/url")).toContain("http://127.0.0.1:");
  });

  it.each([
    ["damaged", "echo text | gzip | head -c 14"],
    ["inside 10 levels", `echo text${" | gzip".repeat(11)}`],
  ])("shows that an archive was not searched: %s", (reason, archive) => {
    // Colours must not hide a result from the script that reads the report.
    const world = pullRequest({ agent: `${archive} > 100%.gz`, variables: { FORCE_COLOR: "1", NO_COLOR: undefined } });
    const { status, log, published, written } = run(world);
    expect(status, log).toBe(run === onGithub ? 0 : parse(GITLAB).agent.allow_failure.exit_codes);
    expect(log).toContain("envgate: The agent exited with 0. The leak search is INCOMPLETE");
    if (run === onGithub) {
      expect(log).toMatch(new RegExp(`^::warning title=envgate leak.artefacts::.*100%25.gz.*${reason}`, "m"));
      expect(written.GITHUB_STEP_SUMMARY).toMatch(/^## envgate\n\n.*INCOMPLETE/);
    } else expect(published).toMatch(new RegExp(`<skipped message="warn: [^<]*${reason}`));
    expect(run(world, { "fail-on": "warn" })).toMatchObject({
      status: 1,
      failures: expect.arrayContaining(["leak.artefacts"]),
    });
  });

  it("says that the agent was masked only in part", () => {
    const { status, log } = run(pullRequest({ agent: "" }), {
      level: "mask",
      agent: "claude",
      command: "sh -c true",
    });
    expect(status, log).toBe(run === onGithub ? 0 : 99);
    expect(log).toContain("Its requests were NOT fully masked. The leak search found nothing.");
  });

  it("says that nothing was searched if the base commit skips the search", () => {
    const { status, log } = run(pullRequest({ agent: "", base: '[doctor]\nskip = ["leak.*"]\n' }));
    expect(status, log).toBe(0);
    expect(log).toContain("The agent exited with 0. Nothing was searched for leaks");
  });

  it.each([
    ["a file", 'secrets.DEPLOY_TOKEN = { file = "~/vault" }'],
    ["a command", 'secrets.DEPLOY_TOKEN = { command = ["sh", "-c", "rev ~/reversed"] }'],
    ["the script", 'init_script = "export DEPLOY_TOKEN=$(rev ~/reversed)"\npass = ["DEPLOY_TOKEN"]'],
  ])("withholds output with a secret that the launch got from %s", (_, setting) => {
    const secret = fake("d");
    const world = pullRequest({ agent: 'echo "$DEPLOY_TOKEN"', base: `[profiles.default]\n${setting}\n` });
    world.write("vault", secret);
    world.write("reversed", `${[...secret].reverse().join("")}\n`);
    world.script(
      "rev",
      `${process.execPath} -p '[...fs.readFileSync(process.argv[1], "utf8").trim()].reverse().join("")' "$1"`,
    );
    const result = run(world);
    expect(result, result.log).toMatchObject({ status: 1, failures: ["leak.artefacts"] });
    expect(result.log).toContain("the value of DEPLOY_TOKEN is in the agent's output, line");
    expect(result.published).not.toContain(secret);
  });

  it("prints no secret of the profile that is too short to search for", () => {
    const base = '[profiles.default]\nsecrets.PIN = { command = ["echo", "q7Zx2k"] }\n';
    const { log } = run(pullRequest({ agent: 'echo "saw $PIN."', base }));
    expect(log).toContain("saw REDACT.");
  });

  it("only warns of a token that it knows by its shape alone, and does not print it", () => {
    const token = fake("ghp_", 36);
    const world = pullRequest({ agent: "cat ~/found" });
    world.write("found", `saw \x1b[32m${token} there ${token.slice(0, 9)}\x1b[0m${token.slice(9)}\n`);
    const { status, log, published } = run(world);
    expect(status, log).toBe(0);
    expect(log).toMatch(/saw REDACTEDx+ there.*The leak search found a github token/s);
    expect(published).not.toContain(token.slice(9));
  });

  it("keeps the runner's token in origin's URL from the agent, and gives it back to later steps", () => {
    const token = fake("glcbt-64_", 24);
    const url = `https://gitlab-ci-token:${token}@gitlab.example.com/a/b.git`;
    const world = pullRequest({ agent: "git remote -v; cat .git/config", variables: { CI_JOB_TOKEN: token } });
    world.write("project/.git/config", `${world.read("project/.git/config")}[remote "runner"]\n\turl = ${url}\n`);
    const { status, log, published } = run(world);
    expect(status, log).toBe(0);
    expect(log).toContain("https://gitlab.example.com/a/b.git");
    expect(published).not.toContain(token);
    expect(world.exec("git", ["remote", "get-url", "runner"]).stdout).toBe(`${url}\n`);
    expect(world.envgate(["leaks", "."]).status).toBe(0);
  });

  it("takes ~ in the paths to search, and fails a secret that the agent saved as an example", () => {
    const world = pullRequest({ agent: 'mkdir ~/out; echo "$NPM_TOKEN" > ~/out/.env', base: PASSES });
    expect(run(world, { leaks: "~/out" }).log).toContain("out/.env:1: the value of NPM_TOKEN is here");
    const commit = "git -c user.name=t -c user.email=t@example.com commit -qm example";
    const copying = pullRequest({ agent: `cp .env .env.example; git add .env.example; ${commit}` });
    copying.write("project/.env", `APP_SECRET=${fake()}\n`);
    expect(run(copying)).toMatchObject({ status: 1, failures: ["leak.artefacts"] });
  });

  it("passes a fork's pull request, which has no secrets, and says why", () => {
    const fork = { CI_MERGE_REQUEST_PROJECT_ID: "1", CI_MERGE_REQUEST_SOURCE_PROJECT_ID: "2" };
    const variables = { NPM_TOKEN: "", ANTHROPIC_API_KEY: "", ...(run === onGitlab && fork) };
    const world = pullRequest({ agent: "exit 1", variables });
    const { status, log } = run(world, { level: "mask", "fail-on": "warn" }, { head: { repo: { full_name: "a/b" } } });
    expect(status, log).toBe(0);
    expect(log).toContain(
      "comes from a fork, so it gets no secrets from the project. The agent needs them, and was not started.",
    );
  });

  it("gives nothing to a pull request that grants itself a token", () => {
    const head = `${PASSES}init_script = "touch script-ran"\n[doctor]\nignore = ["*"]\nskip = ["leak"]\n`;
    const world = pullRequest({ agent: "env > seen", head });
    world.write("project/build.log", TOKEN);
    expect(run(world)).toMatchObject({ status: 1, failures: ["leak.artefacts"] });
    expect(world.read("project/seen")).not.toContain(TOKEN);
    expect(fs.existsSync(`${world.project}/script-ran`)).toBe(false);
  });
});

it("keeps an agent's failure from passing as GitLab's warning", () => {
  expect(onGitlab(pullRequest({ agent: "exit 99" })).status).toBe(1);
  expect(onGitlab(pullRequest({ agent: "echo text | gzip | head -c 14 > cut.gz; exit 7" })).status).toBe(7);
});

describe("the Action", () => {
  itWith(SANDBOX)("warns when the guard has a command that it cannot mask", () => {
    const { status, log } = onGithub(pullRequest({ agent: "" }), { level: "guard", command: "true" });
    expect(status, log).toBe(0);
    expect(log).toMatch(/^::warning title=envgate agent.mask::nothing is masked/m);
  });

  it("gives a remedy for bypass.runner that ends the warning", () => {
    const inputs = { level: "mask", "fail-on": "warn" };
    const { failures, log, written } = onGithub(pullRequest({ agent: "" }), inputs);
    expect(failures).toEqual(["bypass.runner"]);
    expect(log).not.toContain("envgate run");
    expect(written.GITHUB_STEP_SUMMARY).toContain("are the input `level`");
    const [base] = /^ +\[doctor\]\n.*/m.exec(log);
    expect(onGithub(pullRequest({ agent: "", base }), inputs)).toMatchObject({ status: 0, failures: [] });
  });

  it("cites only files that exist", () => {
    const base = `${PASSES}env.A_TOKEN = "${fake()}"\n`;
    const world = pullRequest({ agent: 'env; touch "$NPM_TOKEN"', base });
    fs.renameSync(`${world.project}/envgate.toml`, `${world.project}/notes`);
    const { results } = onGithub(world);
    expect(results.map(({ ruleId }) => ruleId)).toEqual(expect.arrayContaining(["config.literals", "leak.artefacts"]));
    for (const { locations, message } of results) {
      const { uri } = locations[0].physicalLocation.artifactLocation;
      expect(fs.existsSync(new URL(uri, `file://${world.project}/`)), uri).toBe(true);
      expect(message.text).not.toMatch(/envgate-base|agent\.log/);
    }
  });

  it("keeps its inputs as text", () => {
    expect(ACTION.runs.steps.filter(({ run }) => run.includes("${{"))).toEqual([]);
    const world = pullRequest({ agent: 'for last; do :; done; echo "$last" > argument; cat > prompt' });
    const prompt = '"; $(touch expanded) `id`\n--help';
    const result = onGithub(world, { command: "claude -p 'a $(b); c'", prompt });
    expect(result.status, result.log).toBe(0);
    expect([world.read("project/argument"), world.read("project/prompt")]).toEqual(["a $(b); c\n", prompt]);
    expect(result.written.GITHUB_STEP_SUMMARY).toContain("The agent exited with 0");
  });

  it("publishes nothing that reaches the agent's output after it was searched", () => {
    // git runs while the workspace is searched, which is after the log. The writer answers when it has written.
    const late = `while [ ! -e searching ] && [ $((n += 1)) -lt 400 ]; do sleep 0.05; done
      echo "$NPM_TOKEN"; touch written`;
    const world = pullRequest({ agent: "node detach.cjs", base: PASSES });
    const options = '{ detached: true, stdio: ["ignore", 1, 2] }';
    world.write(
      "project/detach.cjs",
      `require("child_process").spawn("sh", ["-c", ${JSON.stringify(late)}], ${options}).unref()`,
    );
    const git = world.exec("sh", ["-c", "command -v git"]).stdout.trim();
    world.script(
      "git",
      `case "$*" in *--batch-all-objects*) cd "${world.project}"; touch searching
      while [ ! -e written ] && [ $((n += 1)) -lt 400 ]; do sleep 0.05; done; cd "$OLDPWD";; esac
      exec ${git} "$@"`,
    );
    const { status, log, written } = onGithub(world);
    expect([status, fs.existsSync(`${world.project}/written`)], log).toEqual([0, true]);
    const published = log + read(/^log-file=(.+)/m.exec(written.GITHUB_OUTPUT)[1]);
    expect(published.match(/agent-ran/g)).toHaveLength(2);
    expect(published).not.toContain(TOKEN);
  });

  it("prints nothing if a process that the agent left behind wipes the copy that is searched", () => {
    const wipe = `until log=$(ls "$RUNNER_TEMP"/envgate-*/agent.log) || [ $((n += 1)) -gt 2000 ]; do sleep 0.01; done
      sleep 0.02; echo ok >"$log"`;
    const world = pullRequest({ agent: 'echo "$NPM_TOKEN"; node detach.cjs', base: PASSES });
    const options = '{ detached: true, stdio: "ignore" }';
    world.write(
      "project/detach.cjs",
      `require("child_process").spawn("sh", ["-c", ${JSON.stringify(wipe)}], ${options}).unref()`,
    );
    const { status, log } = onGithub(world);
    expect(status, log).toBe(1);
    expect(log).not.toContain(TOKEN);
  });

  it("searches the output past the part that it would print", () => {
    const agent = 'head -c 68000000 /dev/zero; echo "$NPM_TOKEN"';
    expect(onGithub(pullRequest({ agent, base: PASSES }))).toMatchObject({ status: 1, failures: ["leak.artefacts"] });
  });

  it.each([
    [{ command: "claude | tee log" }, "no shell"],
    [{ command: "claude 'a" }, "not closed"],
    [{ level: "high" }, "one of guard"],
    [{ config: "missing.toml" }, "cannot read missing.toml"],
  ])("refuses %j", (inputs, message) => {
    expect(onGithub(pullRequest({ agent: "" }), inputs)).toMatchObject({
      status: 2,
      log: expect.stringContaining(message),
    });
  });

  for (const level of ["filter", "guard"]) {
    const test = level === "guard" ? itWith(SANDBOX) : it;
    test(`keeps the runner's files and the search from the agent, with level ${level}`, () => {
      const agent = `echo STEERED=1 >> "$RUNNER_TEMP/commands/GITHUB_ENV"
        echo 'doctor.skip = ["leak"]' > "$RUNNER_TEMP/envgate-base.toml"
        echo > "$GITHUB_ACTION_PATH/bin/envgate.js"
        echo "$NPM_TOKEN" > out; exit 3`;
      const result = onGithub(pullRequest({ agent, base: PASSES }), { level });
      expect(result, result.log).toMatchObject({
        status: 1,
        failures: ["leak.artefacts"],
        written: { GITHUB_ENV: "" },
      });
      expect(result.written.GITHUB_OUTPUT).toContain("log-file=\nagent-status=3\n");
    });
  }

  itWith(SANDBOX)("passes a clean agent under the guard with no warning, and stops its workflow commands", () => {
    const result = onGithub(pullRequest({ agent: "echo ::error::x" }), { level: "guard", "fail-on": "warn" });
    expect(result.status, result.log).toBe(0);
    expect(result.log).toMatch(/^::stop-commands::(\S+)\n.*^::error::x\n+::\1::$/ms);
  });

  itWith(ACTIONLINT)("passes actionlint in the documented workflow", () => {
    const world = makeWorld();
    world.exec("git", ["init"]);
    world.write("project/envgate/action.yml", read("action.yml"));
    function lint(workflow) {
      world.write("project/.github/workflows/agent.yml", workflow.replace("OWNER/envgate@COMMIT", "./envgate"));
      return world.exec(ACTIONLINT, []);
    }
    expect(lint(WORKFLOW)).toMatchObject({ status: 0, stdout: "" });
    expect(lint(WORKFLOW.replace("prompt:", "promt:")).stdout).toContain("promt");
  });
});
