import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { liveAgent } from "../support/broker";
import { findExtra, itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld } from "../support/world";

/** A stand-in for Tirith that does as the command says. Its JSON always claims to allow. */
function scanningWorld(variables = {}) {
  const world = makeWorld({ TIRITH_TIMEOUT: " 1 ", ...variables });
  world.script(
    "tirith",
    `[ "$1" = --version ] && exec cat ~/scanner-version
command=$(cat); env >~/scanner-env; echo "$@" >~/scanner-args
printf '{"action":"allow","findings":[{"rule_id":"a_rule","title":"T","description":"%s"}]}' "$command"
case $command in curl*|bad*) exit 1;; odd) exit 2;; three) exit 3;; crash) kill -9 $$;; hang) sleep 60;; esac`,
  );
  return world;
}

describe("envgate scan", () => {
  it.each([
    ["ls", "open", 0, { status: "ok" }],
    ["odd", "closed", 2, { tirith_action: "warn" }],
    ["bad", "open", 1, { status: "error", error_type: "security_blocked", findings: [{ rule_id: "a_rule" }] }],
    ...["three", "crash", "hang"].flatMap((command) => [
      [command, "open", 0, { status: "unscanned" }],
      [command, " Closed ", 1, { status: "error", error_type: "scanner_failed" }],
    ]),
  ])("gives %s, failing %s, exit %i", (command, TIRITH_FAIL_MODE, status, document) => {
    const result = scanningWorld({ TIRITH_FAIL_MODE }).envgate(["scan", "--json", "--", command]);
    expect([result.status, JSON.parse(result.stdout)]).toMatchObject([status, { version: 1, ...document }]);
  });

  it.each([
    ["open", 0],
    ["closed", 1],
  ])("without a scanner, failing %s, exits %i", (TIRITH_FAIL_MODE, status) => {
    expect(makeWorld({ TIRITH_FAIL_MODE, TIRITH_PATH: "no-such" }).envgate(["scan", "ls"]).status).toBe(status);
  });

  it("keeps secrets and Tirith's own switches from the scanner, the output and the log", () => {
    const secret = fake();
    const world = scanningWorld({ GH_TOKEN: secret, TIRITH: "0", TIRITH_DEFER: "1" });
    const { stdout } = world.envgate(["scan", "--json", "--", `bad ${secret}`]);
    const seen = ["scanner-env", "scanner-args", ".local/state/envgate/audit/audit.jsonl"].map(world.read).join();
    expect(stdout + seen).not.toContain(secret);
    expect(seen.match(/^TIRITH.*/gm)).toEqual(["TIRITH_LOG=0"]);
  });

  it.each([
    ["claude", { tool_name: "Bash", tool_input: { command: "bad" } }, '"permissionDecision":"deny"'],
    ["gemini", { tool_name: "run_shell_command", tool_input: { command: "bad" } }, '{"decision":"deny"'],
    ["copilot", { toolName: "bash", toolArgs: '{"command":"bad"}' }, '{"permissionDecision":"deny"'],
    ["opencode", { tool: "bash", args: { command: "bad" } }, '{"block":'],
  ])("answers as %s's hook", (agent, question, answer) => {
    const ask = (text) => scanningWorld().envgate(["scan", "--hook", agent], { input: text }).stdout;
    expect(ask(JSON.stringify(question))).toContain(answer);
    expect(ask(JSON.stringify(question).replace("bad", "ls"))).toBe("");
  });

  it("refuses a command in several words", () =>
    expect(scanningWorld().envgate(["scan", "--", "ls", "-l"]).status).toBe(125));
});

it.each([
  { TIRITH_TIMEOUT: "0" },
  { TIRITH_TIMEOUT: "soon" },
  { TIRITH_FAIL_MODE: "ajar" },
  { TIRITH_ENABLED: "maybe" },
])("launches nothing with %j", (env) => {
  const result = scanningWorld(env).envgate(["run", "--scan", "echo", "ran"]);
  expect(result).toMatchObject({ status: 125, stdout: "", stderr: expect.stringContaining(Object.keys(env)[0]) });
});

describe("the hook that run installs", () => {
  async function hooked(mode) {
    const world = scanningWorld({ TIRITH_FAIL_MODE: mode, TIRITH_ENABLED: " TRUE " });
    const agent = await liveAgent(world, "claude", ["--no-mask"]);
    const { command: hook } = JSON.parse(agent.args[1]).hooks.PreToolUse[0].hooks[0];
    const env = { TIRITH_FAIL_MODE: "open", TIRITH_PATH: "true" };
    const ask = (command) =>
      world.exec("sh", ["-c", hook], { env, input: JSON.stringify({ tool_name: "Bash", tool_input: { command } }) })
        .stdout;
    return { ...agent, ask };
  }

  it("blocks, warns and passes, never allows, and ignores the agent's environment", async () => {
    const { ask } = await hooked("closed");
    expect(ask("bad")).toMatch(/deny.*a_rule/);
    expect(ask("odd")).toContain("additionalContext");
    expect(ask("odd")).not.toContain("permissionDecision");
    expect(ask("ls")).toBe("");
    for (const failure of ["three", "crash", "hang", 42]) expect(ask(failure)).toMatch(/deny.*scanner_failed/);
  });

  it("warns once when it fails open", async () => {
    const { ask, end } = await hooked("open");
    expect(["three", "crash", "hang"].map(ask)).toEqual(["", "", ""]);
    expect((await end()).stderr.match(/unscanned/g)).toHaveLength(1);
  });

  it.each([
    ["closed", /deny/],
    ["open", /^{"systemMessage":.*unscanned/],
  ])("without its supervisor, failing %s, answers %s", async (mode, answer) => {
    const { ask, end } = await hooked(mode);
    await end();
    expect(ask("ls")).toMatch(answer);
  });

  it("keeps the user's own --settings, and puts them in no argument", () => {
    const world = scanningWorld();
    world.script("claude", 'cat "$4"');
    const own = world.write("own.json", '{"model":"m","hooks":{"PreToolUse":[{"matcher":"Edit"}]}}');
    expect(world.json(["run", "--scan", "--no-mask", "claude", "--settings", own])).toMatchObject({
      model: "m",
      hooks: { PreToolUse: [{ matcher: "Edit" }, { matcher: expect.stringContaining("Bash") }] },
    });
  });
});

it.each([
  [["amp"], {}, "amp has no hook"],
  [["gemini"], {}, "--home"],
  [["claude", "--bare"], {}, "--bare"],
  [["opencode", "--pure"], {}, "--pure"],
  [["claude"], { TIRITH_PATH: "true" }, "known to be bad"],
  [["claude"], { TIRITH_PATH: "no-such" }, "not found"],
])("when %j cannot be scanned with %j, closed refuses and open says so", (command, env, why) => {
  const world = scanningWorld(env);
  world.script(command[0], "echo ran");
  const call = (verb, TIRITH_FAIL_MODE) =>
    world.envgate([...verb, "--scan", "--", ...command], { env: { TIRITH_FAIL_MODE } });
  expect(call(["run"], "closed")).toMatchObject({ status: 125, stdout: "", stderr: expect.stringContaining(why) });
  expect(call(["run", "-q"], "open")).toMatchObject({
    status: 0,
    stdout: "ran\n",
    stderr: expect.stringContaining(why),
  });
  expect(JSON.parse(call(["doctor", "--json"], "closed").stdout).checks).toContainEqual(
    expect.objectContaining({ id: "scan.scanner", status: "fail" }),
  );
});

it("has the doctor pass a working scanner, and starts none when scanning is off", () => {
  const world = scanningWorld();
  world.envgate(["run", world.agent("claude")]);
  expect(fs.existsSync(`${world.home}/scanner-args`)).toBe(false);
  expect(world.json(["doctor", "--json", "--scan", "claude"]).checks).toContainEqual(
    expect.objectContaining({ id: "scan.scanner", status: "pass" }),
  );
});

it.each([
  ['{"data":[{"hooks":[{"command":"other","enabled":true,"trustStatus":"trusted"}]}]}', "does not trust"],
  ["null", "did not say"],
])("has the doctor fail a Codex whose hooks are %s", (result, why) => {
  const world = scanningWorld({ TIRITH_FAIL_MODE: "closed" });
  world.script("codex", `read _; echo '{"id":"initialize"}'; read _; echo '{"id":"hooks/list","result":${result}}'`);
  expect(world.json(["doctor", "--json", "--scan", "codex"]).checks).toContainEqual(
    expect.objectContaining({ id: "scan.scanner", status: "fail", summary: expect.stringContaining(why) }),
  );
});

describe("Tirith's version", () => {
  function worldWith(version) {
    const world = scanningWorld({ TIRITH_FAIL_MODE: "closed" });
    world.write("scanner-version", `tirith ${version}\n`);
    return world;
  }

  it.each(["0.3.2", "0.3.10", "0.10.0", "1.0.0-rc.1"])("may be %s", (version) =>
    expect(worldWith(version).json(["scan", "--json", "ls"])).toMatchObject({ status: "ok" }),
  );

  it.each(["0.3.1", "0.2.12"])("is refused as %s by scan, run and the doctor", (version) => {
    const world = worldWith(version);
    const why = expect.stringMatching(new RegExp(`${version}\\s+is\\s+too\\s+old;\\s+install\\s+0.3.2`));
    expect(world.envgate(["scan", "ls"])).toMatchObject({ status: 1, stdout: why });
    expect(world.envgate(["run", "--scan", world.agent("claude")])).toMatchObject({ status: 125, stderr: why });
    expect(world.json(["doctor", "--json", "--scan", "claude"]).checks).toContainEqual(
      expect.objectContaining({ id: "scan.scanner", status: "fail", summary: why }),
    );
  });
});

describe("TIRITH_POLICY_ROOT", () => {
  const rootSeen = (world) => /^TIRITH_LOG=0$/m.test(world.read("scanner-env")) && rootIn(world.read("scanner-env"));
  const rootIn = (env) => /^TIRITH_POLICY_ROOT=(.*)/m.exec(env)?.[1] ?? "unset";
  const IGNORED = expect.stringContaining("TIRITH_POLICY_ROOT is ignored");

  it("reaches Tirith from the user's environment, as an absolute path", () => {
    const world = scanningWorld({ TIRITH_POLICY_ROOT: "../org" });
    expect(world.envgate(["scan", "ls"])).toMatchObject({ status: 0, stderr: "" });
    expect(rootSeen(world)).toBe(`${world.home}/org`);
  });

  it.each([
    [{ TIRITH_POLICY_ROOT: "/org" }, "/org"],
    [{}, "unset"],
  ])("is taken from neither the profile nor the hook's caller, with %j", async (variables, expected) => {
    const world = scanningWorld(variables);
    world.config('[profiles.default]\ninit_script = "export TIRITH_POLICY_ROOT=/script"');
    const agent = await liveAgent(world, "claude", ["--scan", "--no-mask", "--set", "TIRITH_POLICY_ROOT=/flag"]);
    const { command } = JSON.parse(agent.args[1]).hooks.PreToolUse[0].hooks[0];
    fs.rmSync(`${world.home}/scanner-env`);
    const input = JSON.stringify({ tool_name: "Bash", tool_input: { command: "ls" } });
    world.exec("sh", ["-c", command], { env: { TIRITH_POLICY_ROOT: "/agent" }, input });
    expect(rootSeen(world)).toBe(expected);
  });

  it.each([
    [["scan", "ls"], { ENVGATE_AGENT: "claude" }],
    [["run", "--scan", "claude"], { CLAUDECODE: "1" }],
    [["scan", "--hook", "claude"], {}],
  ])("is ignored with a warning by %j with %j", (args, env) => {
    const world = scanningWorld({ TIRITH_POLICY_ROOT: "/agent", ...env });
    world.script("claude", "true");
    const input = JSON.stringify({ tool_name: "Bash", tool_input: { command: "ls" } });
    expect(world.envgate(args, { input })).toMatchObject({ status: 0, stderr: IGNORED });
    expect(rootSeen(world)).toBe("unset");
  });

  itWith(SANDBOX)("is ignored with a warning if the sandboxed agent could write the policy", () => {
    const world = scanningWorld();
    world.script("claude", "true");
    const run = (folder) => {
      world.write(`${folder}/.tirith/policy.yaml`, "");
      const env = { TIRITH_POLICY_ROOT: `${world.home}/${folder}` };
      const { status, stderr } = world.envgate(["run", "-p", "sandboxed", "--scan", "claude"], { env });
      return [status, stderr, rootSeen(world)];
    };
    expect(run("project/org")).toEqual([0, IGNORED, "unset"]);
    expect(run("org")).toEqual([0, expect.not.stringContaining("TIRITH"), `${world.home}/org`]);
  });

  itWith(
    "tirith",
    "unshare",
    SANDBOX,
  )("makes the real Tirith block what the organisation's policy lists", () => {
    const world = makeWorld();
    world.script("tirith", `exec ${findExtra("unshare")} -rn ${findExtra("tirith")} "$@"`);
    world.write("org/.tirith/policy.yaml", "blocklist:\n  - blocked.example.com\n");
    const scan = (env) => world.envgate(["scan", "--json", "curl -o x https://blocked.example.com/x"], { env }).stdout;
    expect(JSON.parse(scan({})).tirith_action).toBe("allow");
    expect(JSON.parse(scan({ TIRITH_POLICY_ROOT: `${world.home}/org` })).tirith_action).toBe("block");
  });
});
