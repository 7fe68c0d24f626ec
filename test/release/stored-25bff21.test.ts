// Today's build opens each kind of file that 25bff21 was the first to store. record-25bff21.mjs had it write them.
import fs from "node:fs";
import path from "node:path";
import { parse } from "smol-toml";
import { describe, expect } from "vitest";
import { itWith, POSIX, SANDBOX } from "../support/extras";
import { fake, filesUnder, ROOT } from "../support/world";
import { unpackHome } from "./home-files.mjs";
import { AUDIT, CONFIG, readStored, shownSettings, storedFile, unpackFolder } from "./stored.mjs";
import { asAgent, BEFORE_SETUP, CONVERSATION, grantWithRemotes, REMOTES, STATE } from "./stored-25bff21.mjs";
import { withWorkspace } from "./workspace.mjs";

/** A test that is given a workspace for today's build. */
const inWorkspace = (need) => (title, test) => itWith(need)(title, () => withWorkspace(ROOT, test));
const it = inWorkspace(POSIX);
const itConfined = inWorkspace(SANDBOX);

const stored = (name) => readStored(`25bff21/${name}`).files;
const read = ({ home }, file) => fs.readFileSync(path.resolve(home, file), "utf8");
const has = ({ home }, file) => fs.existsSync(path.resolve(home, file));

it("resolves the added keys to the same settings", async (workspace) => {
  workspace.write(CONFIG, fs.readFileSync(storedFile("25bff21/every-key.toml")));
  const settings = fs.readFileSync(storedFile("25bff21/every-key.txt"), "utf8").trimEnd().split("\n");
  expect(await shownSettings(workspace)).toEqual(expect.arrayContaining(settings));
});

describe("what setup wrote", () => {
  /** The shim does not quote these two paths, and a clone's or Node's may hold a space. */
  function restore(workspace) {
    const [checkout, node] = ["checkout", "node"].map((name) => path.join(workspace.root, name));
    fs.symlinkSync(ROOT, checkout);
    fs.symlinkSync(process.execPath, node);
    unpackHome({ ...workspace, checkout, node }, stored("setup"));
    workspace.script("claude", 'echo "$ENVGATE_AGENT $MY_TOKEN $DEPLOY_TOKEN"');
    return (...args) =>
      workspace.output(["setup", "--yes", ...args], { env: { PATH: workspace.bin, SHELL: "/bin/bash" } });
  }

  async function expectFiltered(workspace) {
    const env = { MY_TOKEN: fake(), DEPLOY_TOKEN: fake() };
    const { stdout, stderr } = await workspace.exec("sh", ["-c", ". ~/.profile; claude"], { env });
    expect(stdout, stderr).toBe(`claude ${env.MY_TOKEN} \n`);
  }

  function expectUndone(workspace) {
    for (const [file, text] of Object.entries(BEFORE_SETUP)) expect(read(workspace, file)).toBe(text);
    expect([".profile", ".local/share"].filter((file) => has(workspace, file))).toEqual([]);
  }

  it("still sends the agent through envgate", async (workspace) => {
    restore(workspace);
    await expectFiltered(workspace);
  });

  it("is taken back byte for byte", async (workspace) => {
    await restore(workspace)("--undo");
    expectUndone(workspace);
  });

  it("is taken back together with a later setup", async (workspace) => {
    const setup = restore(workspace);
    await setup("--level", "filter");
    expect(parse(read(workspace, CONFIG)).profiles.default.mask).toBe(false);
    await expectFiltered(workspace);
    await setup("--undo");
    expectUndone(workspace);
  });
});

describe("the guard's state", () => {
  itConfined("gives Claude its answers and folders, and takes more", async (workspace) => {
    unpackHome(workspace, stored("guard-claude"));
    const trusted = { projects: { [workspace.project]: { hasTrustDialogAccepted: true } } };
    const script = "cat ~/.claude.json; echo more >>~/.claude/plans/a.md";
    expect(JSON.parse(await asAgent(workspace, "claude", script))).toMatchObject(trusted);
    expect(JSON.parse(await asAgent(workspace, "claude", script))).toMatchObject(trusted);
    expect(await asAgent(workspace, "claude", "cat ~/.claude/plans/a.md")).toBe("plan\nmore\nmore\n");
  });

  itConfined("gives Codex its answers, its index and its conversation", async (workspace) => {
    const before = unpackHome(workspace, stored("guard-codex"))[CONVERSATION].text;
    // The record holds the conversation's size, and so depends on the length of the workspace's path.
    expect(before).toHaveLength(72);
    const script = `cd; cat "$CODEX_SQLITE_HOME/state_5.sqlite" ${CONVERSATION}; echo more >>${CONVERSATION}`;
    expect(await asAgent(workspace, "codex", script)).toBe(`indexed\n${before}`);
    expect(read(workspace, CONVERSATION)).toBe(`${before}more\n`);
    const { projects } = parse(await asAgent(workspace, "codex", "cat ~/.codex/config.toml"));
    expect(projects).toEqual({ [workspace.project]: { trust_level: "trusted" } });
  });

  // Without links.json, the remaining link would count as a conversation that began inside.
  itConfined("does not bring back a conversation that was deleted outside", async (workspace) => {
    unpackHome(workspace, stored("guard-codex"));
    fs.rmSync(path.join(workspace.home, CONVERSATION));
    expect(await asAgent(workspace, "codex", "find ~/.codex/sessions/ -type f")).toBe("");
    expect(has(workspace, CONVERSATION)).toBe(false);
  });
});

it("tells a new remote from the recorded ones, and records it", async (workspace) => {
  unpackHome(workspace, stored("remotes"));
  const { status, stderr } = await grantWithRemotes(workspace, [...REMOTES, "git@github.com:other/lib.git"]);
  expect(status, stderr).toBe(0);
  expect(stderr).toContain("other/lib");
  expect(stderr).not.toMatch(/me\/(app|fork)/);
  expect((await grantWithRemotes(workspace, [])).stderr).not.toMatch(/other\/lib|me\/(app|fork)/);
});

describe("files that were set aside", () => {
  const MINUTE = 60_000;

  itConfined("are listed and brought back by keep", async (workspace) => {
    unpackHome(workspace, stored("set-aside"), Date.now() - MINUTE);
    workspace.write("project/.claude/settings.json", '{"model":"mine"}\n');
    expect(await workspace.output(["keep"])).toMatch(/set aside .*\.mcp\.json.*\n.*set aside .*settings\.json/);
    await workspace.output(["keep", "--all"]);
    expect(read(workspace, "project/.mcp.json")).toBe("added\n");
    expect(read(workspace, "project/.claude/settings.json")).toBe("changed\n");
    expect(await workspace.output(["keep"])).toContain("Nothing is pending");
  });

  itConfined("stay beside those of a later launch", async (workspace) => {
    const files = Object.entries(unpackHome(workspace, stored("set-aside"), Date.now() - MINUTE));
    await asAgent(workspace, "build-tool", "echo later >.mcp.json");
    for (const [file, { text }] of files.filter(([, { text }]) => text)) expect(read(workspace, file)).toBe(text);
    expect(filesUnder(path.join(workspace.home, STATE)).map((file) => read(workspace, file))).toContain("later\n");
  });
});

it("verifies, shows and continues an audit log with a grant, the mask and the guard", async (workspace) => {
  const files = stored("audit");
  const records = files["audit.jsonl"].text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const last = records.at(-1);
  const audit = (command) => workspace.json(["audit", command, "--json"]);
  unpackFolder(files, path.join(workspace.home, AUDIT));
  expect(await audit("verify")).toMatchObject({ ok: true, records: records.length, hash: last.hash });
  expect((await audit("show")).records).toEqual(records);

  await workspace.output(["run", "--", "true"]);
  expect((await audit("show")).records).toContainEqual(expect.objectContaining({ seq: last.seq + 1, prev: last.hash }));
  expect(await audit("verify")).toMatchObject({ ok: true });
});
