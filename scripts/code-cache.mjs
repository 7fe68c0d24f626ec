// The first run of each kind adds the functions that it ran to the code caches (see bin/envgate.js). Typical runs in a
// made-up home make good caches, and also serve an installation that its users cannot write. They contact no host.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const BIN = join(import.meta.dirname, "../bin/envgate.js");

const madeUpToken = () => randomBytes(16).toString("hex");

const VARIABLES = {
  PATH: "/usr/bin:/bin",
  ANTHROPIC_API_KEY: madeUpToken(),
  GH_TOKEN: madeUpToken(),
  A_TOKEN: "made-up-for-the-build",
  A_KEY_FILE: "/a/made-up/place/on/disk",
  A_URL: "https://user:made-up@example.com/a?b=c",
  B_URL: "https://example.com/a-long-enough-path",
  A_FLAGS: "--token made-up --level=3",
};

const INIT_SCRIPT = process.platform === "win32" ? "" : "export A=1";

const FILES = {
  ".config/envgate/config.toml": `[profiles.default]\npass = ["B*"]\ninit_script = "${INIT_SCRIPT}"\nwatch = ["a"]`,
  ".gitconfig": "[user]\nname = A\n[alias]\nst = status --short",
  ".npmrc": `registry=https://user:made-up@example.com/a/\n//example.com/a/:_authToken=${madeUpToken()}`,
  ".bashrc": `export EDITOR=vi\nexport A_TOKEN=${madeUpToken()}`,
  ".netrc": "machine example.com password made-up",
  ".cargo/config.toml": "[net]\noffline = true",
  ".config/a/a.conf": "width = 1",
  ".claude/settings.json": '{"model":"opus"}',
  ".claude/.credentials.json": JSON.stringify({ claudeAiOauth: { accessToken: madeUpToken() } }),
  "Documents/a.txt": "a",
  "project/.env": `A=1\nB_TOKEN=${madeUpToken()}`,
  "project/a.log": "2000-01-01T00:00:00Z a%20b",
};

/** @param {string} home */
function runTypicalCommands(home) {
  const env = { ...VARIABLES, HOME: home, USERPROFILE: home, XDG_CONFIG_HOME: join(home, ".config") };
  const options = { cwd: join(home, "project"), env };
  /** @param {string[]} args */
  const succeeds = (...args) => spawnSync(process.execPath, [BIN, ...args], options).status === 0;
  /** @param {string[]} flags */
  const launch = (...flags) => succeeds("run", ...flags, "--", process.execPath, "--version");

  // Most projects are repositories. Without git, the caches only lack the code that deals with one.
  spawnSync("git", ["init", "--quiet"], options);
  spawnSync("git", ["remote", "add", "origin", "git@github.com:a/a.git"], options);
  if (!launch()) throw new Error("the envgate that was just built cannot launch a command");
  spawnSync(process.execPath, [join(import.meta.dirname, "masked-launch.mjs"), BIN], options);
  // A launch that this system refuses saves no cache.
  if (!launch("-p", "sandboxed", "--agent", "claude")) launch("-p", "isolated", "--agent", "claude");
  launch("--guard", "--agent", "claude", "--grant", "github", "--allow-host", "@npm");
  succeeds("doctor", "--leaks", "a.log");
}

export function writeCodeCaches() {
  const home = mkdtempSync(join(tmpdir(), "envgate-build-"));
  try {
    for (const [path, text] of Object.entries(FILES)) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
    }
    runTypicalCommands(home);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
