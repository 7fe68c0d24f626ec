// Ordinary work through envgate. Each file in cases/ is a small input and its right result; run-case.sh sets it up.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { EXTRAS_PATH, itWith, ROOT_USER, SANDBOX } from "../support/extras";
import { NAMESPACES, UNSHARE, UNSHARE_FLAGS } from "../support/namespaces";
import { BIN, fake } from "../support/world";

/** A case runs once in each of these that its "modes" line names. */
const MODES = ["default", "isolated", "sandboxed", "guard"];
const CONFINED_MODES = ["sandboxed", "guard"];

const CASES = path.join(import.meta.dirname, "cases");
const RUN_CASE = path.join(import.meta.dirname, "run-case.sh");
const TIMEOUT_MS = 120_000;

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
    AGENT_KEY: fake("Hn3"),
  };
  const child = spawn(UNSHARE, [...UNSHARE_FLAGS, "bash", RUN_CASE, file], { env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await closed;
    // An ordinary user cannot remove what lies in a folder that a case, or an overlay, left without permissions.
    spawnSync("chmod", ["-R", "u+rwX", folder], { env: { PATH: EXTRAS_PATH } });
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
      const needs = [
        ...header(script, "needs").map((it) => (it === "root" ? ROOT_USER : it)),
        ...(CONFINED_MODES.includes(mode) ? [SANDBOX] : []),
      ];
      const title = `${path.basename(name, ".sh")}: ${script.slice("# ".length, script.indexOf("\n"))}`;
      itWith(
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
