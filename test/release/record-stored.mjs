// Has a release write each kind of file that envgate stores.
import assert from "node:assert";
import fs from "node:fs";
import path from "node:path";
import {
  AUDIT,
  approvalFolder,
  CONFIG,
  ENCODINGS,
  PERSISTENT_FLAGS,
  packFolder,
  persistentHome,
  SNAPSHOT_ENV,
  shownSettings,
  snapshotFolder,
  storedFile,
} from "./stored.mjs";
import { withWorkspace, writeFile } from "./workspace.mjs";

const save = (name, value) => writeFile(storedFile(`${name}.json`), `${JSON.stringify(value, null, 2)}\n`);

async function recordSettings(workspace) {
  workspace.write(CONFIG, fs.readFileSync(storedFile("every-key.toml")));
  writeFile(storedFile("every-key.txt"), `${(await shownSettings(workspace)).join("\n")}\n`);
}

/** `profile pass` makes the release read each file and write it again. */
async function recordEncodings(workspace) {
  const text = '# A comment\n[profiles.default]\nenv = { GREETING = "café ☕" }\n';
  for (const [name, encode] of Object.entries(ENCODINGS)) {
    const file = workspace.write(CONFIG, encode(text));
    await workspace.output(["profile", "pass", "FIRST_TOKEN"]);
    writeFile(storedFile(`encodings/${name}.toml`), fs.readFileSync(file));
  }
}

async function recordApproval(workspace) {
  workspace.write("project/.venv/bin/activate", "");
  workspace.write("project/.venv/pyvenv.cfg", "");
  await workspace.output(["profile", "init"]);
  const projectFile = fs.readFileSync(path.join(workspace.project, "envgate.toml"), "utf8");
  save("approval", { projectFile, files: packFolder(approvalFolder(workspace)) });
}

/** The stand-in leaves what a user's session would: a sign-in, and a git setting of its own. */
async function recordHome(workspace) {
  workspace.write(".gitconfig", "[user]\nname = Old Name\n");
  workspace.write(".claude.json", JSON.stringify({ theme: "light" }));
  workspace.script("claude", 'echo signed-in >"$CLAUDE_CONFIG_DIR/session"; git config --global alias.st status');
  await workspace.output(["run", ...PERSISTENT_FLAGS, "--", "claude"]);
  save("persistent-home", { files: packFolder(persistentHome(workspace)) });
}

async function recordSnapshot(workspace) {
  const config = `default_profile = "prepared"
[profiles.prepared]
init_script = "echo ran >>script-runs; export PREPARED='café 1' BUILD_TOKEN=made-up-value"
`;
  workspace.write(`project/${CONFIG}`, config);
  await workspace.output(["run", "--", "true"], { env: SNAPSHOT_ENV });
  save("snapshot", { config, files: packFolder(snapshotFolder(workspace)) });
}

/** A log rotates at 100 MB. This copy of the build differs in that one number. */
function copyWithSmallRotation({ checkout, root }) {
  const copy = path.join(root, "copy");
  for (const name of ["bin", "package.json"]) {
    fs.cpSync(path.join(checkout, name), path.join(copy, name), { recursive: true });
  }
  // Only the scripts: a compiled cache would still hold the old number.
  for (const name of fs.readdirSync(path.join(checkout, "dist")).filter((file) => file.endsWith("js"))) {
    const code = fs.readFileSync(path.join(checkout, "dist", name), "utf8");
    writeFile(path.join(copy, "dist", name), code.replace(/rotateBytes: ?1e8/, "rotateBytes:2e3"));
  }
  return path.join(copy, "bin/envgate.js");
}

async function recordAudit(workspace) {
  const envgate = copyWithSmallRotation(workspace);
  workspace.script("claude", "exit 0");
  const env = { GH_TOKEN: "made-up-value", ANTHROPIC_API_KEY: "another-made-up-value" };
  for (const profile of ["default", "permissive", "delegated", "isolated", "default"]) {
    await workspace.exec(process.execPath, [envgate, "run", "--profile", profile, "--", "claude"], { env });
  }
  const files = packFolder(path.dirname(path.join(workspace.home, AUDIT)));
  assert(files["audit/audit-000000000001.jsonl"], "the log was not rotated");
  save("audit", { files });
}

export async function recordStored(checkout) {
  for (const record of [recordSettings, recordEncodings, recordApproval, recordHome, recordSnapshot, recordAudit]) {
    await withWorkspace(checkout, record);
  }
}
