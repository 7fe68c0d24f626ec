// What a user sees of the line that names what was withheld, in a real terminal.
import fs from "node:fs";
import { expect } from "vitest";
import { itWith } from "../support/extras";
import { ENVGATE, MACHINE_NEEDS, OWN_KEY, PROJECT, runScriptInMachine } from "./support/machine";
import { CODEX_CONFIG, CODEX_TRUST, RECIPES } from "./support/recipes";

const itInTmux = itWith(...MACHINE_NEEDS, "tmux");

/** Prints the screen as it is when envgate first speaks, when the model has answered, and after the agent's exit. */
const SCRIPT = `
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
const tmux = (...args) => execFileSync("tmux", ["-L", "brief", ...args], { encoding: "utf8" });
async function screenWith(pattern, key) {
  for (let tries = 0; tries < 300; tries++) {
    const screen = tmux("capture-pane", "-p");
    if (pattern.test(screen)) return screen;
    if (key) tmux("send-keys", key);
    await sleep(200);
  }
  throw new Error(tmux("capture-pane", "-p"));
}
tmux("new-session", "-d", "-x", "160", "-y", "40", "trap : INT; " + process.argv.slice(2).join(" ") + "; trap '' INT; echo ENDED; sleep 60");
const before = await screenWith(/withheld|MOCK_DONE/);
const during = await screenWith(/MOCK_DONE/);
console.log(JSON.stringify({ before, during, after: await screenWith(/ENDED/, "C-c") }));
`;

const FILES = {
  "home/.codex/config.toml": CODEX_TRUST + CODEX_CONFIG,
  "home/.claude.json": JSON.stringify({
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [OWN_KEY.slice(-20)] },
    projects: { [PROJECT]: { hasTrustDialogAccepted: true } },
  }),
};

async function inTmux(agent, flags = []) {
  const command = [...ENVGATE["Node 24"], "run", ...flags, "--", agent, "go"];
  const run = await runScriptInMachine(SCRIPT, command, { shell: "true", env: RECIPES[agent].env, files: FILES });
  expect(run.exit, run.output).toBe(0);
  return { ...JSON.parse(run.stdout), hasPaused: fs.existsSync(run.path("home/.cache/envgate/notices")) };
}

for (const agent of ["claude", "codex"]) {
  itInTmux(`the withheld names are on the screen before ${agent} takes it over, and after`, async () => {
    const { before, after, hasPaused } = await inTmux(agent);
    expect(before).toContain("envgate: withheld AWS_SECRET_ACCESS_KEY");
    expect(after).toContain("envgate: withheld AWS_SECRET_ACCESS_KEY");
    expect(hasPaused).toBe(true);
  });
}

itInTmux("--quiet neither names them nor pauses", async () => {
  const { after, hasPaused } = await inTmux("codex", ["--quiet"]);
  expect(after).not.toContain("withheld");
  expect(hasPaused).toBe(false);
});
