import fs from "node:fs";
import { expect } from "vitest";
import { itWith } from "../support/extras";
import { BIN, fake, makeWorld, ROOT } from "../support/world";

const GUIDE = fs.readFileSync(`${ROOT}/docs/guide.md`, "utf8");
const COMMANDS = [...GUIDE.matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, block]) => block.split("\n"));

/** What each of the guide's commands must print. The stand-in agent prints the variables that it got. */
const EXPECTED = {
  "envgate setup": /claude.*cannot sign in to github.com.*envgate allow --everywhere github/s,
  claude: /withheld DATABASE_URL, GH_TOKEN .*database=no token=no/s,
  "envgate allow DATABASE_URL": /Allowed in .*DATABASE_URL/,
  "envgate allow ../shared-lib": /shared-lib \(read-only\)/,
  "envgate allow github": /github \(grant\)/,
  "envgate allow": /DATABASE_URL.*shared-lib.*github/s,
  "envgate allow --remove DATABASE_URL": /No longer allowed/,
  "envgate keep": /Nothing is pending/,
  "envgate explain DATABASE_URL ../shared-lib": /is withheld.*envgate allow DATABASE_URL.*shared-lib is read/s,
  "envgate doctor -- claude": /^(?!.*cannot sign in to).*only reports/s,
  "envgate audit show": /claude/,
  "envgate setup --undo": /\.bashrc/,
};

itWith("bash")("runs each command of the guide, in order, with the result that it describes", () => {
  const [url, token] = [`postgres://app:${fake("Zq")}@localhost/app`, fake("ghp_", 36)];
  const world = makeWorld({ DATABASE_URL: url, GH_TOKEN: token, ANTHROPIC_API_KEY: fake(), SHELL: "/bin/bash" });
  const state = (name, real) =>
    `$(case "$${name}" in "") echo no;; *${real.slice(-22, -16)}*) echo real;; *) echo placeholder;; esac)`;
  world.script("claude", `echo database=${state("DATABASE_URL", url)} token=${state("GH_TOKEN", token)}`);
  fs.symlinkSync(BIN, `${world.bin}/envgate`);
  world.write("shared-lib/index.js", "");
  world.write(".bashrc", "# mine\n");
  world.write(".gitconfig", "[credential]\nhelper = !gh auth git-credential\n");
  world.write("project/.env", `DATABASE_URL=${url}\n`);
  world.exec("sh", ["-c", "git init -q; git remote add origin https://github.com/example/app.git"]);

  expect(COMMANDS).toEqual(Object.keys(EXPECTED));
  for (const command of COMMANDS) {
    // The user's "yes", and a new terminal for each step.
    const typed = command.startsWith("envgate setup") ? `${command} --yes` : command;
    const { status, stdout } = world.exec("bash", ["-c", `. ~/.bashrc; ${typed} 2>&1`]);
    expect({ command, status, stdout }).toEqual({
      command,
      status: 0,
      stdout: expect.stringMatching(EXPECTED[command]),
    });
    expect(stdout).not.toContain(token);
    if (command === "envgate allow")
      expect(world.exec("bash", ["-c", ". ~/.bashrc; claude"]).stdout).toBe("database=real token=placeholder\n");
  }
  expect(world.read(".bashrc")).toBe("# mine\n");
});
