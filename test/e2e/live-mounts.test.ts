import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { emptyEnv } from "../../src/policy/env-builder";
import type { LaunchContext } from "../../src/protections/launch-context";
import { bubblewrapCommand } from "../../src/protections/sandbox/bubblewrap-command";
import { startHolder } from "../../src/protections/sandbox/holder/holder";
import { SharedMounts } from "../../src/protections/sandbox/holder/shared-mounts";
import type { Layout } from "../../src/protections/sandbox/layout";
import type { Mount } from "../../src/protections/sandbox/mounts";

const bubblewrap = "/usr/bin/bwrap";
const works = spawnSync(bubblewrap, ["--unshare-user", "--dev-bind", "/", "/", "true"]).status === 0;
const [READ, WRITE] = [{ isReadOnly: true }, { isReadOnly: false }];

async function sandbox(beforeStart?: (live: SharedMounts, at: (name: string) => string) => Promise<void>) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "live-")));
  const at = (name: string): string => join(root, name);
  for (const name of ["launch", "project", "other"]) fs.mkdirSync(at(name));
  for (const name of ["project/file", "project/covered", "other/a", "other/b", "cover"])
    fs.writeFileSync(at(name), `${name}\n`);
  const host = { platform: "linux", cwd: root, env: new Map() };
  const launch = { facts: { host }, folder: () => at("launch"), supervisor: { defer() {} } };
  const holder = await startHolder(
    { bubblewrap, trustedPath: "" } as Layout,
    false,
    launch as unknown as LaunchContext,
  );
  const system = ["/usr", "/bin", "/lib", "/lib64"].filter((path) => fs.existsSync(path));
  const planned: Mount[] = [
    ...system.map((path): Mount => ({ kind: "read", path, source: path })),
    { kind: "scratch", path: "/tmp", source: "" },
    { kind: "write", path: at("project"), source: at("project") },
    { kind: "read", path: at("project/covered"), source: at("cover") },
  ];
  const live = new SharedMounts(holder, planned, at("launch"));
  await beforeStart?.(live, at);
  const mounts = await live.start();
  const options = { bubblewrap, mounts, overlays: undefined, enter: holder.enter, cwd: at("project"), options: [] };
  const { argv } = bubblewrapCommand({ ...options, saveScript: String, signalReset: "env" }, ["/bin/sh"], emptyEnv());
  const shell = spawn(argv[0] ?? "", argv.slice(1), { env: {} });
  onTestFinished(async () => {
    shell.stdin.end();
    await Promise.all([live.close(), holder.close()]);
    fs.rmSync(root, { recursive: true });
  });
  async function inside(script: string): Promise<string> {
    shell.stdin.write(`echo "$( (${script}) 2>&1)"\n`);
    return String((await once(shell.stdout, "data"))[0]).trim();
  }
  await inside("true");
  return { live, at, inside };
}

describe.skipIf(!works)("live mounts (need bubblewrap)", () => {
  it("show a file or a folder at any path, and take it back", async () => {
    const { live, at, inside } = await sandbox();
    for (const path of [at("project/new/x"), "/tmp/x", "/srv/deep/x"]) {
      await live.bind(at("other"), path, READ);
      expect(await inside(`cat ${path}/a; touch ${path}/c`)).toMatch(/^other\/a\n.*Read-only/);
      await live.bind(at("other/b"), `${path}/a`, WRITE);
      expect(await inside(`cat ${path}/a && : >>${path}/a`)).toBe("other/b");
      await live.unbind(path);
      expect(await inside(`ls ${path}`)).toContain("No such file");
    }
    expect(fs.readdirSync(at("project"))).toEqual(["covered", "file"]);
  });

  it("go over a cover, also once a rename outside has dropped it", async () => {
    const { live, at, inside } = await sandbox();
    await live.bind(at("other/a"), at("project/covered"), READ);
    expect(await inside("cat covered")).toBe("other/a");
    await live.unbind(at("project/covered"));
    expect(await inside("cat covered")).toBe("cover");
    fs.renameSync(at("project/file"), at("project/covered"));
    await live.bind(at("other/b"), at("project/covered"), READ);
    expect(await inside("cat covered")).toBe("other/b");
  });

  it("put a link over a file, before the start and after it", async () => {
    const { live, at, inside } = await sandbox(async (early, place) => {
      fs.symlinkSync("/tmp/private", place("link"));
      await early.bind(place("link"), place("project/covered"), READ);
    });
    await live.bind(at("link"), at("project/file"), READ);
    expect(await inside("echo mine >file; cat covered")).toBe("mine");
    await live.unbind(at("project/file"));
    expect(await inside("cat file")).toBe("project/file");
  });

  it("follow no link in the project", async () => {
    const { live, at, inside } = await sandbox();
    await inside(`ln -s ${at("other")} link`);
    await expect(live.bind(at("cover"), at("project/link/made"), READ)).rejects.toThrow("a link is on the way");
    await expect(live.bind(at("project/link/a"), "/tmp/a", READ)).rejects.toThrow("a link is on the way");
    expect(fs.readdirSync(at("other"))).toEqual(["a", "b"]);
  });
});
