// Has a release write each kind of file that 25bff21 was the first to store. It needs Linux and bubblewrap.
import assert from "node:assert";
import fs from "node:fs";
import path from "node:path";
import { packHome } from "./home-files.mjs";
import { AUDIT, CONFIG, packFolder, shownSettings, storedFile } from "./stored.mjs";
import { asAgent, BEFORE_SETUP, CONVERSATION, commitAll, grantWithRemotes, REMOTES, STATE } from "./stored-25bff21.mjs";
import { withWorkspace, writeFile } from "./workspace.mjs";

/** `expected` is the end of a name that the release must have written. */
function save(name, files, expected) {
  assert(
    Object.keys(files).some((file) => file.endsWith(expected)),
    `${name} lacks ${expected}`,
  );
  writeFile(storedFile(`25bff21/${name}.json`), `${JSON.stringify({ files }, null, 2)}\n`);
}

async function recordSettings(workspace) {
  workspace.write(CONFIG, fs.readFileSync(storedFile("25bff21/every-key.toml")));
  writeFile(storedFile("25bff21/every-key.txt"), `${(await shownSettings(workspace)).join("\n")}\n`);
}

async function recordSetup(workspace) {
  for (const [file, text] of Object.entries(BEFORE_SETUP)) workspace.write(file, text);
  workspace.script("claude", "exit 0");
  // With only this PATH, the record is the same whichever shells and agents the machine has.
  await workspace.output(["setup", "--yes", "--level", "mask"], { env: { PATH: workspace.bin, SHELL: "/bin/bash" } });
  save("setup", packHome(workspace, [...Object.keys(BEFORE_SETUP), ".profile", ".local/share"]), "setup.json");
}

async function recordClaude(workspace) {
  const trust = { projects: { [workspace.project]: { hasTrustDialogAccepted: true } } };
  await asAgent(
    workspace,
    "claude",
    `echo '${JSON.stringify(trust)}' >~/.claude.json; echo plan >~/.claude/plans/a.md`,
  );
  save("guard-claude", packHome(workspace, [`${STATE}/guard`]), "<claude-key>/answers.json");
}

async function recordCodex(workspace) {
  const start = JSON.stringify({ type: "session_meta", payload: { cwd: workspace.project } });
  await asAgent(
    workspace,
    "codex",
    `cd; mkdir -p ${path.dirname(CONVERSATION)}; echo '${start}' >${CONVERSATION}
    echo indexed >"$CODEX_SQLITE_HOME/state_5.sqlite"
    printf '[projects."%s"]\\ntrust_level = "trusted"\\n' ${workspace.project} >.codex/config.toml`,
  );
  const files = packHome(workspace, [`${STATE}/guard`, ".codex/sessions", ".codex/.envgate-guard"]);
  save("guard-codex", files, "<codex-key>/links.json");
}

async function recordRemotes(workspace) {
  await grantWithRemotes(workspace, REMOTES);
  save("remotes", packHome(workspace, [`${STATE}/remotes`]), "<repository-key>.json");
}

/** One file that the agent adds, and one that it changes. */
async function recordSetAside(workspace) {
  workspace.write("project/.claude/settings.json", '{"model":"mine"}\n');
  await commitAll(workspace);
  await asAgent(workspace, "build-tool", "echo added >.mcp.json; echo changed >.claude/settings.json");
  save("set-aside", packHome(workspace, [`${STATE}/set-aside`]), "left-in-place.json");
}

/** Its bytes are hashed, so it gets no markers. */
async function recordAudit(workspace) {
  await grantWithRemotes(workspace, REMOTES);
  await asAgent(workspace, "claude", "true", ["--mask"]);
  await asAgent(workspace, "claude", "echo added >.mcp.json", ["--guard", "--allow-host", "docs.example.invalid"]);
  save("audit", packFolder(path.join(workspace.home, AUDIT)), "audit.jsonl");
}

const RECORDERS = [recordSettings, recordSetup, recordClaude, recordCodex, recordRemotes, recordSetAside, recordAudit];

export async function record25bff21(checkout) {
  for (const record of RECORDERS) await withWorkspace(checkout, record);
}
