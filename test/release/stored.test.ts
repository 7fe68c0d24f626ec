import fs from "node:fs";
import path from "node:path";
import { parse } from "smol-toml";
import { describe, expect, it } from "vitest";
import { itWith, LINUX } from "../support/extras";
import { fake, PRINT_ENV, ROOT } from "../support/world";
import { recordedInterface } from "./interface.mjs";
import {
  AUDIT,
  approvalFolder,
  CONFIG,
  ENCODINGS,
  PERSISTENT_FLAGS,
  packFolder,
  persistentHome,
  readStored,
  SNAPSHOT_ENV,
  shownSettings,
  snapshotFolder,
  storedFile,
  unpackFolder,
} from "./stored.mjs";
import { withWorkspace } from "./workspace.mjs";

const childEnv = (workspace, env = {}) => workspace.json(["run", "--", ...PRINT_ENV], { env });
const readLines = (file) => fs.readFileSync(file, "utf8").trimEnd().split("\n");

describe("a configuration of the release", () => {
  const everyKey = fs.readFileSync(storedFile("every-key.toml"), "utf8");
  const laterKeys = fs.readFileSync(storedFile("25bff21/every-key.toml"), "utf8");
  const settings = readLines(storedFile("every-key.txt"));

  it("has every released key in the fixture", () => {
    const has = (table, [key, ...rest]) => {
      if (key === undefined) return table !== undefined;
      const children = key === "*" ? Object.values(table ?? {}) : [table?.[key]];
      return children.some((child) => has(child, rest));
    };
    const keys = recordedInterface().flatMap((line) => /^config (\S+):/.exec(line)?.[1] ?? []);
    expect(keys).toContain("profiles.*.scan.fail_mode");
    const fixtures = [everyKey, laterKeys].map((text) => parse(text));
    expect(keys.filter((key) => !fixtures.some((table) => has(table, key.split("."))))).toEqual([]);
  });

  it("resolves to the same settings, launches, and takes a grant", () =>
    withWorkspace(ROOT, async (workspace) => {
      workspace.write(CONFIG, everyKey);
      workspace.write("secret", "file-value\n", 0o600);
      await workspace.output(["profile", "pass", "NEW_TOKEN"]);
      const shown = await shownSettings(workspace);
      expect(settings.filter((setting) => !shown.includes(setting))).toEqual([]);

      const env = { SOURCE: fake(), NEW_TOKEN: fake() };
      expect(await childEnv(workspace, env)).toMatchObject({
        APP_MODE: "test",
        PREPARED: "yes",
        FROM_COMMAND: "command-value",
        FROM_FILE: "file-value",
        FROM_ENV: env.SOURCE,
        NEW_TOKEN: env.NEW_TOKEN,
      });
    }));

  const unmarked = ["utf16le", "utf16be"];
  const readable = Object.keys(ENCODINGS).filter((encoding) => !unmarked.includes(encoding));

  it.each(unmarked)("is refused with the cause and the remedy when saved as %s with no byte order mark", (encoding) =>
    withWorkspace(ROOT, async (workspace) => {
      workspace.write(CONFIG, fs.readFileSync(storedFile(`encodings/${encoding}.toml`)));
      await expect(childEnv(workspace)).rejects.toThrow(/UTF-16 without a byte order mark.*Save it as UTF-8/s);
    }),
  );

  it.each(readable)("opens when saved as %s, and stays so after a grant", (encoding) =>
    withWorkspace(ROOT, async (workspace) => {
      const file = workspace.write(CONFIG, fs.readFileSync(storedFile(`encodings/${encoding}.toml`)));
      const env = { FIRST_TOKEN: fake(), SECOND_TOKEN: fake() };
      const before = await childEnv(workspace, env);
      expect(before).toMatchObject({ GREETING: "café ☕", FIRST_TOKEN: env.FIRST_TOKEN });
      expect(before.SECOND_TOKEN).toBeUndefined();

      await workspace.output(["profile", "pass", "SECOND_TOKEN"]);
      expect(await childEnv(workspace, env)).toMatchObject({ GREETING: "café ☕", ...env });
      const firstLine = ENCODINGS[encoding]("# A comment\n");
      expect(fs.readFileSync(file).subarray(0, firstLine.length)).toEqual(firstLine);
    }),
  );

  it("follows a binding, also beside a new one", () =>
    withWorkspace(ROOT, async (workspace) => {
      workspace.write(".config/envgate/projects.d/old.toml", fs.readFileSync(storedFile("binding.toml")));
      workspace.write(".config/envgate/projects.d/new.toml", 'path = "~"\nprofile = "permissive"\n');
      const { effective, bindings } = await workspace.json(["profile", "list", "--json"]);
      expect(effective.name).toBe("delegated");
      expect(bindings.map(({ id }) => id).sort()).toEqual(["new", "paper"]);
    }));
});

// The recorded project file names bash as its program.
itWith("bash")("honours an approval of the release, and keeps it beside a new one", () =>
  withWorkspace(ROOT, async (workspace) => {
    const { projectFile, files } = readStored("approval");
    const approval = async () => (await workspace.json(["profile", "list", "--json"])).project.approval;
    workspace.write("project/.venv/bin/activate", "export ACTIVATED=yes\n");
    workspace.write("project/envgate.toml", projectFile);
    expect(await approval()).toBe("new");

    unpackFolder(files, approvalFolder(workspace));
    expect((await childEnv(workspace)).ACTIVATED).toBe("yes");

    workspace.write("project/envgate.toml", `${projectFile}# Edited\n`);
    expect(await approval()).toBe("changed");
    await workspace.output(["profile", "trust"]);
    expect(await approval()).toBe("approved");
    workspace.write("project/envgate.toml", projectFile);
    expect(await approval()).toBe("approved");

    await workspace.output(["profile", "untrust"]);
    expect(await approval()).toBe("new");
  }),
);

it("reuses a persistent home of the release, and updates only its own part", () =>
  withWorkspace(ROOT, async (workspace) => {
    const { files } = readStored("persistent-home");
    unpackFolder(files, persistentHome(workspace));
    workspace.write(".gitconfig", "[user]\nname = New Name\n");
    workspace.script(
      "claude",
      'cd "$CLAUDE_CONFIG_DIR"; cat session; git config alias.st; git config --get-all user.name; echo more >>session',
    );
    const launch = () => workspace.output(["run", ...PERSISTENT_FLAGS, "--", "claude"]);
    expect(await launch()).toBe("signed-in\nstatus\nNew Name\n");
    expect(await launch()).toBe("signed-in\nmore\nstatus\nNew Name\n");

    const after = packFolder(persistentHome(workspace));
    expect(Object.keys(after)).toEqual(expect.arrayContaining(Object.keys(files)));
    const claudeState = (folder) => JSON.parse(folder[".claude/.claude.json"].text);
    expect(claudeState(after)).toMatchObject(claudeState(files));
  }));

itWith(LINUX)("remakes a snapshot that lacks a field, and then uses it", () =>
  withWorkspace(ROOT, async (workspace) => {
    const { config, files } = readStored("snapshot");
    const runs = workspace.write("project/script-runs", "");
    workspace.write(`project/${CONFIG}`, config);
    unpackFolder(files, snapshotFolder(workspace));
    const env = await childEnv(workspace, SNAPSHOT_ENV);
    expect([env.PREPARED, env.BUILD_TOKEN, readLines(runs)]).toEqual(["café 1", undefined, ["ran"]]);

    expect((await childEnv(workspace, SNAPSHOT_ENV)).PREPARED).toBe("café 1");
    expect(readLines(runs)).toEqual(["ran"]);
  }),
);

describe("an audit log of the release", () => {
  const { files } = readStored("audit");
  const logs = Object.keys(files).filter((name) => name.endsWith(".jsonl"));
  const records = logs.flatMap((name) => files[name].text.trimEnd().split("\n")).map((line) => JSON.parse(line));
  const last = records.at(-1);

  /** Restores the log, and gives options that set envgate's clock, since a rotated file expires after 30 days. */
  function restoreAged(workspace, days) {
    unpackFolder(files, path.dirname(path.join(workspace.home, AUDIT)));
    const shift = Date.parse(last.time) + days * 86_400_000 - Date.now();
    const clock = workspace.write(
      "clock.cjs",
      `globalThis.Date = class extends Date {
        constructor(...args) { super(...(args.length > 0 ? args : [Date.now()])); }
        static now() { return super.now() + ${shift}; }
      };`,
    );
    return { nodeFlags: ["--require", clock] };
  }

  it("verifies, shows every record, and continues its chain", () =>
    withWorkspace(ROOT, async (workspace) => {
      const options = restoreAged(workspace, 1);
      const audit = (command) => workspace.json(["audit", command, "--json"], options);
      expect(await audit("verify")).toMatchObject({ ok: true, records: records.length, hash: last.hash });
      expect((await audit("show")).records).toEqual(records);

      await workspace.output(["run", "--", "true"], options);
      const after = (await audit("show")).records;
      expect(after.slice(0, records.length)).toEqual(records);
      expect(after[records.length]).toMatchObject({ event: "launch", seq: last.seq + 1, prev: last.hash });
      expect(await audit("verify")).toMatchObject({ ok: true, first: 1, records: after.length, files: logs.length });
    }));

  it("loses only its rotated file when that has expired", () =>
    withWorkspace(ROOT, async (workspace) => {
      const options = restoreAged(workspace, 3650);
      const { seq: first } = JSON.parse(files["audit/audit.jsonl"].text.split("\n")[0]);
      await workspace.output(["run", "--", "true"], options);
      const after = (await workspace.json(["audit", "show", "--json"], options)).records;
      const kept = records.slice(first - 1);
      expect(after.slice(0, kept.length)).toEqual(kept);
      expect(after[kept.length]).toMatchObject({ event: "prune", through: first - 1, prev: last.hash });
      expect(await workspace.json(["audit", "verify", "--json"], options)).toMatchObject({ ok: true, first, files: 1 });
    }));
});
