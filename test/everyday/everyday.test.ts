// Ordinary work through envgate. Each file in cases/ is a small input and its right result; run-case.sh sets it up.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { EXTRAS_PATH, findExtra, itWith, ROOT_USER, SANDBOX } from "../support/extras";
import { BIN, fake } from "../support/world";

/** A case runs once in each of these that its "modes" line names. */
const MODES = ["default", "isolated", "sandboxed", "guard"];
const CONFINED_MODES = ["sandboxed", "guard"];

const CASES = path.join(import.meta.dirname, "cases");
const RUN_CASE = path.join(import.meta.dirname, "run-case.sh");
const TIMEOUT_MS = 120_000;

const UNSHARE = findExtra("unshare") ?? "false";
const PRIVATE = ["--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"];
const NAMESPACES = ["private namespaces", spawnSync(UNSHARE, [...PRIVATE, "/bin/true"], { env: {} }).status === 0];

/** The words of a line such as "# modes: default isolated". */
const header = (script, name) => new RegExp(`^# ${name}: (.*)`, "m").exec(script)?.[1].split(" ") ?? [];

async function runCase(file, mode) {
  // Not under /tmp, which a sandbox treats unlike the place of a real home.
  const folder = fs.mkdtempSync("/var/tmp/eg-everyday-");
  const env = {
    PATH: EXTRAS_PATH,
    LANG: "C.UTF-8",
    EG: BIN,
    MODE: mode,
    W: folder,
    SECRET: fake("Zq7"),
    OTHER_SECRET: fake("Db4"),
  };
  const child = spawn(UNSHARE, [...PRIVATE, "bash", RUN_CASE, file], { env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await closed;
    fs.rmSync(folder, { recursive: true, force: true });
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const [status] = await closed;
  return { status, output };
}

for (const mode of MODES) {
  describe(mode, () => {
    for (const name of fs.readdirSync(CASES)) {
      const file = path.join(CASES, name);
      const script = fs.readFileSync(file, "utf8");
      if (!header(script, "modes").includes(mode)) continue;
      const needs = [...header(script, "needs"), ...(CONFINED_MODES.includes(mode) ? [SANDBOX] : [])];
      const title = `${path.basename(name, ".sh")}: ${script.slice("# ".length, script.indexOf("\n"))}`;
      itWith(
        ROOT_USER,
        NAMESPACES,
        "bash",
        "ip",
        ...needs,
      )(
        title,
        async () => {
          const { status, output } = await runCase(file, mode);
          expect(status, output).toBe(0);
        },
        TIMEOUT_MS,
      );
    }
  });
}
