// Runs test/windows/cases on Windows' own Node under Wine, against the packed envgate, with loopback only.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { buildSync } from "esbuild";

const ROOT = path.join(import.meta.dirname, "../..");
const NODE_EXE = "/var/tmp/envgate-extras/windows/bin/node.exe";
const PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin";
const TIME_LIMIT_MS = 20 * 60_000;

const isInstalled = (name) => PATH.split(":").some((folder) => fs.existsSync(path.join(folder, name)));

const missing = [
  ...["wine", "wineserver", "unshare", "ip", "openssl"].filter((name) => !isInstalled(name)),
  ...(fs.existsSync(NODE_EXE) ? [] : [NODE_EXE]),
  ...(process.getuid?.() === 0 ? [] : ["root"]),
];
if (missing.length > 0) {
  console.log(`SKIPPED: the Windows tests need ${missing.join(", ")}. .ci/install-extras installs the programs.`);
  process.exit(process.env.ENVGATE_TEST_NO_SKIP ? 1 : 0);
}

/** Fills the folder that becomes C:\Test Kit. The space is there to be tested. */
function furnish(kit) {
  const run = (program, ...args) => execFileSync(program, args, { cwd: kit, stdio: "pipe", encoding: "utf8" });
  fs.mkdirSync(path.join(kit, "envgate"), { recursive: true });
  fs.copyFileSync(NODE_EXE, path.join(kit, "node.exe"));
  fs.cpSync(import.meta.dirname, path.join(kit, "tests"), { recursive: true });
  const tarball = run("npm", "pack", "--ignore-scripts", "--loglevel=error", ROOT).trim().split("\n").at(-1);
  run("tar", "xzf", tarball, "--strip-components=1", "-C", "envgate");
  const server = path.join(ROOT, "test/support/tool-server.mjs");
  buildSync({
    entryPoints: [server],
    bundle: true,
    platform: "node",
    format: "esm",
    outfile: `${kit}/tool-server.mjs`,
  });
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem";
  run("openssl", ...request.split(" "), "-subj", "/CN=registry", "-addext", "subjectAltName=DNS:npm.corp.test");
}

const stage = fs.mkdtempSync(path.join(os.tmpdir(), "envgate-windows-"));
try {
  furnish(path.join(stage, "kit"));
  const filter = process.argv.slice(2).map((pattern) => `--test-name-pattern=${pattern}`);
  const namespaces = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
  const { status } = spawnSync("unshare", [...namespaces, path.join(import.meta.dirname, "enter"), ...filter], {
    cwd: stage,
    env: { PATH, HOME: stage, TMPDIR: stage, LANG: "C.UTF-8" },
    stdio: ["ignore", "inherit", "inherit"],
    timeout: TIME_LIMIT_MS,
    killSignal: "SIGKILL",
  });
  const reportFile = path.join(stage, "report");
  const report = fs.existsSync(reportFile) ? fs.readFileSync(reportFile, "utf8") : "Wine did not start.";
  console.log(report);
  process.exitCode = status === 0 && /\bpass [1-9]/.test(report) ? 0 : 1;
} finally {
  fs.rmSync(stage, { recursive: true, force: true });
}
