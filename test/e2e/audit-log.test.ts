import fs from "node:fs";
import { expect, it, onTestFinished, vi } from "vitest";
import { exitOf, makeLog, SMALL } from "../audit/support";

const launchOf = (launch, fields = {}) => ({
  launch,
  event: "launch",
  profile: "default",
  agent: null,
  folder: "/srv/project",
  program: "true",
  passed: [],
  brokered: [],
  withheld: [],
  policy: "0".repeat(64),
  scan: null,
  ...fields,
});

const chainCheck = (world) => world.json(["doctor", "--json"]).checks.find(({ id }) => id === "audit.chain");

it("keeps one chain when 32 launches start at once", async () => {
  const { world, records } = makeLog();
  const launch = () => world.start(["run", "--", "sh", "-c", 'printf %s "$ENVGATE_LAUNCH"']).done;
  const results = await Promise.all(Array.from({ length: 32 }, launch));
  expect(results).toMatchObject(Array(32).fill({ status: 0, stderr: "" }));
  const logged = records().filter(({ event }) => event === "launch");
  expect(logged.map((it) => it.launch).sort()).toEqual(results.map(({ stdout }) => stdout).sort());
  expect(world.json(["audit", "verify", "--json"])).toMatchObject({ version: 1, ok: true, break: null });
});

it("creates no log by looking for one", () => {
  const { world, folder } = makeLog();
  for (const command of ["show", "verify", "archive"]) expect(world.envgate(["audit", command]).status).toBe(0);
  expect(world.json(["audit", "show", "--json"])).toEqual({ version: 1, records: [] });
  expect(chainCheck(world).status).toBe("pass");
  expect(fs.existsSync(folder)).toBe(false);
});

it("reports a break, and mends it only from outside an agent", () => {
  const log = makeLog(3);
  const { world } = log;
  log.rewrite(log.active, (lines) => lines.with(1, "junk\n"));
  expect(world.envgate(["audit", "verify"])).toMatchObject({ status: 1, stdout: expect.stringContaining("record 2 ") });
  expect(JSON.parse(world.envgate(["audit", "verify", "--json"]).stdout).break).toMatchObject({ record: 2, line: 2 });
  expect(chainCheck(world).status).toBe("fail");
  expect(world.envgate(["audit", "show"]).stderr).toMatch(/is broken.*1 unreadable line/s);
  expect(world.envgate(["audit", "archive"], { env: { ENVGATE_AGENT: "claude" } }).status).toBe(2);
  expect(world.envgate(["audit", "verify"]).status).toBe(1);
  expect(world.envgate(["audit", "archive"]).status).toBe(0);
  expect(world.json(["audit", "verify", "--json"])).toMatchObject({ ok: true, records: 1 });
});

it("filters by launch, agent, variable and time, across files", () => {
  const log = makeLog(0, SMALL);
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime("2020-03-01T12:00:00Z");
  log.append(launchOf("aa11", { agent: "claude", passed: ["A_KEY"] }));
  log.append(launchOf("bb22", { agent: "codex", withheld: ["A_KEY"], brokered: ["B_KEY"] }));
  vi.useRealTimers();
  log.append(exitOf("aa11"));
  log.append(exitOf("bb22"));
  const shown = (flags) => log.world.json(["audit", "show", "--json", ...flags.split(" ")]).records.map((it) => it.seq);
  expect(shown("--launch bb")).toEqual([2, 4]);
  expect(shown("--agent claude")).toEqual([1, 3]);
  expect(shown("--variable B_KEY")).toEqual([2, 4]);
  expect(shown("--variable A_KEY --last 3")).toEqual([2, 3, 4]);
  expect(shown("--agent claude --since 1d --last 9")).toEqual([3]);
  expect(shown("--since 2020-03-01 --until 2020-03-02")).toEqual([1, 2]);
});

it.each(["--since soon", "--until 2025-02-30", "--since 2025-13-01", "--last 0", "--since 1h --until 2h"])(
  "refuses show %s",
  (flags) => {
    const result = makeLog().world.envgate(["audit", "show", ...flags.split(" ")]);
    expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(/^envgate: --\w+ is /) });
  },
);

it("prints a table that fits 80 columns and cannot steer the terminal", () => {
  const log = makeLog();
  const withheld = Array.from({ length: 40 }, (_, index) => `SERVICE_${index}_API_KEY`);
  log.append(launchOf("aa11", { folder: `/${"deep/".repeat(40)}\x1b[2J\u202e`, withheld }));
  log.append({ launch: "aa11", event: "scan", verdict: "block", rules: ["curl_pipe_shell"], ran: false });
  log.append({ launch: "aa11", event: "response", id: 1, route: "anthropic", status: 200, ms: 12 });
  const { stdout } = log.world.envgate(["audit", "show", "--details", "--variable", "SERVICE_39_API_KEY"]);
  expect(stdout).toMatch(/^Time.*launch.*SERVICE_39_API_KEY.*block, stopped: curl_pipe_shell.*200 in 12 ms\n$/s);
  expect(stdout.split("\n").filter((line) => !/^[ -~]{0,80}$/.test(line))).toEqual([]);
});

it("gives one line a launch, and counts launches with --last", () => {
  const log = makeLog();
  log.append(launchOf("aa11", { agent: "claude", passed: ["A_KEY"], withheld: ["B_KEY", "C_KEY"] }));
  log.append(launchOf("bb22", { program: `/usr/bin/\x1b[2J${"long".repeat(30)}`, withheld: ["A_KEY"] }));
  log.append({ launch: "bb22", event: "scan", verdict: "block", rules: ["curl_pipe_shell"], ran: false });
  log.append({ launch: "bb22", event: "mask", id: 1, names: ["FILE_KEY"] });
  log.append({ launch: "aa11", event: "exit", code: 3, signal: null });
  const lines = (...flags) =>
    log.world
      .envgate(["audit", "show", ...flags])
      .stdout.trimEnd()
      .split("\n")
      .slice(1);
  const first = expect.stringMatching(/aa11 +claude +default +1 passed, 2 withheld, exit 3$/);
  const second = expect.stringMatching(/bb22 .* default +1 blocked, 1 withheld$/);
  expect(lines()).toEqual([first, second]);
  expect(lines().filter((line) => !/^[ -~]{0,80}$/.test(line))).toEqual([]);
  expect(lines("--last", "1")).toEqual([second]);
  expect(lines("--agent", "claude")).toEqual([first]);
  expect(lines("--variable", "A_KEY").join("\n")).toMatch(/aa11.* passed, exit 3\n.*bb22.* withheld$/);
  expect(lines("--variable", "FILE_KEY")).toEqual([expect.stringMatching(/bb22 .* default +1 blocked, masked$/)]);
});

it.each([
  ["its folder is a link to nothing", (folder) => fs.symlinkSync("gone/away", folder)],
  ["its lock is not a lock", (folder) => fs.mkdirSync(`${folder}/lock`, { recursive: true })],
  [
    "its lock is stuck",
    (folder) => {
      fs.mkdirSync(folder);
      fs.symlinkSync("elsewhere_1_1_1", `${folder}/lock`);
      fs.lutimesSync(`${folder}/lock`, 0, Date.now() / 1000 - 21);
    },
  ],
])("fails the doctor when nothing can be logged because %s", (_, spoil) => {
  const { world, folder } = makeLog();
  fs.mkdirSync(`${world.home}/.local/state/envgate`, { recursive: true });
  spoil(folder);
  const check = () =>
    JSON.parse(world.envgate(["doctor", "--json"]).stdout).checks.find(({ id }) => id === "audit.chain");
  expect(world.envgate(["run", "true"]).stderr).toContain("not logged");
  expect(check()).toMatchObject({ status: "fail", summary: "nothing can be logged" });
  world.config('[profiles.default]\naudit = "off"');
  expect(check().status).toBe("pass");
});
