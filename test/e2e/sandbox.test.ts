import fs from "node:fs";
import path from "node:path";
import { it as always, describe, expect, vi } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { inTerminal } from "../support/terminal";
import { fake, filesUnder, makeWorld } from "../support/world";

const it = itWith(SANDBOX);
const SANDBOXED = ["-p", "sandboxed"];
const SECRET = fake();
const inside = (world, script, options = {}) =>
  world.envgate(["run", "-q", ...SANDBOXED, "--", "sh", "-c", script], options);

function repository() {
  const world = makeWorld({ GH_TOKEN: SECRET });
  world.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com");
  world.exec("git", ["init", "-q"]);
  world.write("project/.git/hooks/keep.sample", "");
  return { ...world, has: (file) => fs.existsSync(path.join(world.project, file)) };
}

it("shows no planted credential in the home, the project or /proc, and leaves no file", () => {
  const world = repository();
  const hidden = [
    ".aws/credentials",
    "project/.env",
    "project/a/node_modules/b/.env.local",
    "project/.envrc",
    "project/keys/k",
    "project/conf/real",
  ];
  for (const file of hidden) world.write(file, SECRET);
  world.write("project/.env.example", "template\n");
  fs.symlinkSync(`${world.home}/.aws`, `${world.project}/link`);
  fs.symlinkSync("conf/real", `${world.project}/.env.linked`);
  world.config(`# ${SECRET}\nprofiles.sandboxed.sandbox.hide = ["keys"]`);
  const before = filesUnder(world.project);
  const { stdout } = inside(
    world,
    `cat .env.example link/* /proc/*/environ; grep -Rh . ${world.home} /tmp; grep CapEff /proc/self/status; ls -d /proc/[0-9]*`,
  );
  expect(stdout).not.toContain(SECRET);
  expect(stdout).toMatch(/^template.*CapEff:\s0+\n(\/proc\/\d+\n){2,3}$/s);
  expect(filesUnder(world.project)).toEqual(before);
});

it("writes the project, its home and what is configured, and nothing else", () => {
  const world = repository();
  for (const folder of ["data", "scratch"]) world.write(`${folder}/old`, "x");
  world.config('[profiles.sandboxed.sandbox]\nread = ["~/data"]\nwrite = ["~/scratch"]');
  const places = `. ~ /tmp $npm_config_cache ${world.home}/scratch ${world.home}/data ${world.home} /etc`;
  const script = `cat ${world.home}/data/old; for place in ${places}; do touch $place/new 2>/dev/null; printf $?; done`;
  expect(inside(world, script).stdout).toMatch(/^x00000[1-9]{2}[1-9]$|^x00000[1-9]0[1-9]$/);
  expect([world.has("new"), fs.existsSync(`${world.home}/new`)]).toEqual([true, false]);
});

it("runs programs from the real home, without what lies beside them", () => {
  const world = repository();
  world.write(".npm-global/lib/node_modules/tool/cli", '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/data"', 0o755);
  world.write(".npm-global/lib/node_modules/tool/data", "tool\n");
  world.write(".cargo/bin/cargo", "#!/bin/sh\necho cargo", 0o755);
  for (const file of [".npm-global/etc/npmrc", ".cargo/credentials.toml", ".local/bin/.env", ".local/share/keyrings/k"])
    world.write(file, SECRET);
  fs.symlinkSync("../../.npm-global/lib/node_modules/tool/cli", `${world.home}/.local/bin/tool`);
  const env = { PATH: `${world.home}/.local/bin:${world.home}/.cargo/bin:${world.env.PATH}` };
  expect(inside(world, `tool; cargo; grep -rl ${SECRET} ${world.home}`, { env }).stdout).toBe("tool\ncargo\n");
});

describe("nothing can be planted", () => {
  it("where it exists", () => {
    const world = repository();
    const files = [".git/config", ".claude/settings.json", "envgate.toml"];
    world.write("project/.claude/settings.json", "{}");
    world.write("project/envgate.toml", "");
    world.envgate(["profile", "trust"]);
    const before = files.map((file) => world.read(`project/${file}`));
    inside(
      world,
      `for f in ${files.join(" ")} .git/hooks/pre-commit; do echo "[core] pager = x" >>$f; rm -f $f; done; mv .git g; mv .claude c`,
    );
    expect(files.map((file) => world.read(`project/${file}`))).toEqual(before);
    expect([".git/hooks/pre-commit", "g", "c"].filter(world.has)).toEqual([]);
  });

  it("nor by making it appear", () => {
    const world = repository();
    const mine = world.write(".claude/settings.json", "{}");
    const files = [".git/commondir", "sub/.mcp.json", ".mcp.json"];
    const script = `mkdir sub; git init -q ok; git init -q bad; git -C bad config core.fsmonitor x; ln -s ${world.home}/.claude .`;
    const { stderr } = inside(world, `${script}; for f in ${files.join(" ")}; do echo x >$f; done`);
    const planted = [...files, ".claude"];
    for (const file of planted) expect(stderr).toMatch(new RegExp(`pending.*${file}`));
    expect(planted.filter(world.has)).toEqual([]);
    expect(world.read("project/bad/.git/config")).not.toContain("fsmonitor");
    expect([world.has("ok/.git/config"), fs.existsSync(mine)]).toEqual([true, true]);
  });

  it("nor by killing envgate", async () => {
    const world = repository();
    await world.start(
      ["run", ...SANDBOXED, "--", "sh", "-c", "echo planted >.mcp.json; git config core.pager planted; kill -9 0"],
      { detached: true },
    ).done;
    const pending = () =>
      filesUnder(`${world.home}/.local/state/envgate/pending`).map((it) => fs.readFileSync(it, "utf8"));
    await vi.waitFor(
      () => expect(pending()).toEqual(expect.arrayContaining(["planted\n", expect.stringContaining("pager = ")])),
      20_000,
    );
    await vi.waitFor(() => expect(world.has(".mcp.json")).toBe(false));
    expect(world.read("project/.git/config")).not.toContain("planted");
  });

  itWith(SANDBOX, "python3")("nor typed into the terminal", async () => {
    const push = "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b'x')";
    await inTerminal(repository(), ["run", ...SANDBOXED, "--", "python3", "-c", push]).shows("Operation not permitted");
  });

  it("nor put where envgate's helpers would run it", () => {
    const world = repository();
    world.write("project/tools/git", `#!/bin/sh\ntouch ${world.home}/escaped`, 0o755);
    expect(inside(world, "true", { env: { PATH: `${world.project}/tools:${world.env.PATH}` } }).status).toBe(0);
    world.config('profiles.sandboxed.secrets.A.command = ["tools/git"]');
    expect(inside(world, "true").status).toBe(125);
    expect(fs.existsSync(`${world.home}/escaped`)).toBe(false);
  });
});

it("commits, in a linked worktree too", () => {
  const world = repository();
  world.write("project/.env", SECRET);
  world.write("project/.envrc", "tracked\n");
  world.exec("git", ["add", ".envrc"]);
  const commit = "touch a; cat .envrc; git add -A && git commit -qam one && git ls-files && git show HEAD:.envrc";
  expect(inside(world, commit).stdout).toBe(".envrc\na\ntracked\n");
  world.exec("git", ["worktree", "add", "-q", "../linked"]);
  const script = `git commit -q --allow-empty -m two && git log --format=%an:%s; git config core.pager x; cat ${world.project}/a`;
  expect(inside(world, script, { cwd: `${world.home}/linked` })).toMatchObject({
    status: 1,
    stdout: "Sam:two\nSam:one\n",
  });
  expect(world.read("project/.git/config")).not.toContain("pager");
});

it("runs init_script inside, and lets its exports open nothing", () => {
  const world = repository();
  world.write(".ssh/bin/key", SECRET, 0o755);
  world.write("project/sub/.env", SECRET);
  const script = `export SEEN="x$(cat ~/.ssh/bin/key || true)" PATH=~/.ssh/bin:$PATH LD_PRELOAD=$PWD/none.so; mv sub moved`;
  world.config(`profiles.sandboxed.init_script = '${script}'`);
  const { stdout, stderr } = inside(
    world,
    `echo $SEEN $LD_PRELOAD; exec 2>&-; cat ${world.home}/.ssh/bin/key moved/.env`,
  );
  expect(stdout).toBe(`x ${world.project}/none.so\n`);
  // Only the command's own loader complains: neither bubblewrap nor its wrappers saw the variable.
  expect(stderr.match(/none\.so/g)).toHaveLength(1);
});

it("is explained, and proved by the doctor", () => {
  const world = repository();
  world.write("project/.env", `A_TOKEN=${SECRET}`);
  world.write(".netrc", SECRET);
  const { sandbox, protections } = world.json(["explain", "--json", ...SANDBOXED]);
  expect([sandbox.writable, sandbox.hidden]).toEqual([
    expect.arrayContaining([world.project]),
    expect.arrayContaining([`${world.project}/.env`]),
  ]);
  expect(protections).toContainEqual(expect.objectContaining({ id: "home", strength: "enforced" }));
  const troubles = () =>
    world
      .json(["doctor", "--json", ...SANDBOXED])
      .checks.filter(({ status }) => status !== "pass")
      .map(({ id }) => id);
  expect(troubles()).toEqual([]);
  world.config('profiles.sandboxed.sandbox.read = ["~"]');
  expect(troubles()).toEqual([]);
  world.config('profiles.sandboxed.sandbox.read = ["~/.netrc"]');
  expect(troubles()).toEqual(["bypass.home"]);
});

describe("launches nothing", () => {
  const refused = (why) => ({ status: 125, stdout: "", stderr: expect.stringMatching(why) });

  always("without bubblewrap", () => {
    const world = makeWorld({ PATH: "/nonexistent" });
    expect(world.envgate(["run", ...SANDBOXED, "/bin/echo", "ran"])).toMatchObject(refused(/isolated/));
  });

  always("nor has the doctor run the script unprotected", () => {
    const world = makeWorld({ PATH: "/nonexistent" });
    world.config('[profiles.sandboxed]\nprogram = "/bin/sh"\ninit_script = ": >ran"');
    expect(world.envgate(["doctor", "--strict", ...SANDBOXED]).status).toBe(1);
    expect(fs.readdirSync(world.project)).toEqual([]);
  });

  it("when bubblewrap fails", () => {
    const world = makeWorld();
    world.script("bwrap", "exit 1");
    expect(inside(world, "echo ran")).toMatchObject(refused(/user namespaces.*isolated/));
  });

  it("in the home or above it", () => {
    const world = makeWorld();
    for (const cwd of [world.home, "/"]) expect(inside(world, "echo ran", { cwd })).toMatchObject(refused(/your home/));
  });

  it("above the home under the guard, and names a way to start there", () => {
    const world = makeWorld();
    const result = world.envgate(["run", "--guard", "--", "echo", "ran"], { cwd: "/" });
    expect(result).toMatchObject(refused(/your home.*--no-guard --mask/s));
  });

  it("when a configured path leaves through a link in the project", () => {
    const world = makeWorld();
    fs.symlinkSync(world.home, `${world.project}/data`);
    world.config('profiles.sandboxed.sandbox.read = ["data"]');
    expect(inside(world, "echo ran")).toMatchObject(refused(/link that the agent can change/));
  });
});
