import fs from "node:fs";
import path from "node:path";
import { describe, expect } from "vitest";
import { itWith, ROOT_USER, SANDBOX } from "../support/extras";
import { fake, makeWorld, ROOT } from "../support/world";

const it = itWith(SANDBOX);
const SECRET = fake();
const inside = (world, script, options = {}) =>
  world.envgate(["run", "-q", "-p", "sandboxed", "--", "sh", "-c", script], options);

function link(target, file) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.symlinkSync(target, file);
  return file;
}

describe("behind a link", () => {
  const work = "tool && touch ~/a $npm_config_cache/a && echo wrote";

  for (const home of ["disposable", "persistent"]) {
    it(`the real home still gives programs and a ${home} home, and nothing else`, () => {
      const world = makeWorld();
      const alias = link(world.home, `${world.root}/alias`);
      world.write(".local/bin/tool", "#!/bin/sh\necho tool", 0o755);
      world.write(".aws/credentials", SECRET);
      world.config(`profiles.sandboxed.home = "${home}"`);
      const env = { HOME: alias, PATH: `${alias}/.local/bin:${world.env.PATH}` };
      const result = inside(world, `${work}; grep -Rs ${SECRET} ${alias}/ ${world.home}`, { env });
      expect(result).toMatchObject({ stdout: "tool\nwrote\n", stderr: "" });
    });
  }

  it("the cache works, and shows no other launch", () => {
    const world = makeWorld();
    world.script("tool", "echo tool");
    world.write(`${world.root}/disk/cache/envgate/launches/other/key`, SECRET);
    link(`${world.root}/disk/cache`, `${world.home}/.cache`);
    world.config(`profiles.sandboxed.sandbox.read = ["~", "${world.root}/disk"]`);
    const result = inside(world, `${work}; grep -rs ${SECRET} ${world.root}`);
    expect(result).toMatchObject({ stdout: "tool\nwrote\n", stderr: "" });
  });

  it("a .env is hidden whatever its file is called, but a template or a venv is not", () => {
    const world = makeWorld();
    const targets = { ".env": "conf/prod.env", ".env.test": ".env.example", "a/.env": "../venv" };
    world.write("project/conf/prod.env", SECRET);
    world.write("project/.env.example", "template\n");
    world.write("project/venv/file", "venv\n");
    for (const [name, target] of Object.entries(targets)) link(target, `${world.project}/${name}`);
    expect(inside(world, "cat .env conf/prod.env .env.test a/.env/file").stdout).toBe("template\nvenv\n");
  });
});

it("keeps envgate's folders from the agent before they exist", () => {
  const world = makeWorld();
  for (const folder of [".config", ".local"]) world.write(`${folder}/other`, "");
  const config = world.write("elsewhere.toml", 'profiles.sandboxed.sandbox.write = ["~/.config", "~/.local"]');
  const script = `cd ${world.home}; find .local -name '*.jsonl'; mkdir -p .config/envgate; touch .config/envgate/config.toml .config/ok`;
  expect(world.envgate(["run", "-q", "--config", config, "-p", "sandboxed", "--", "sh", "-c", script]).stdout).toBe("");
  expect(["ok", "envgate/config.toml"].map((file) => fs.existsSync(`${world.home}/.config/${file}`))).toEqual([
    true,
    false,
  ]);
});

it("runs nvm's programs and a venv's interpreter, without the secrets beside them", () => {
  const world = makeWorld();
  const [nvm, python] = [".nvm/versions/node/v22.0.0", ".local/share/uv/python/cpython-3.12"];
  world.write(`${nvm}/bin/tool`, "#!/bin/sh\necho nvm", 0o755);
  world.write(`${python}/bin/python3.12`, `#!/bin/sh\ncat ${world.home}/${python}/lib/python3.12/os.py`, 0o755);
  world.write(`${python}/lib/python3.12/os.py`, "python\n");
  link(`${world.home}/${python}/bin/python3.12`, `${world.project}/.venv/bin/python`);
  for (const file of [`${nvm}/etc/npmrc`, ".nvm/.npmrc", ".local/share/uv/credentials/c.toml", "bin/.secrets/key"])
    world.write(file, SECRET);
  link(world.write("bin/.tools/own", "#!/bin/sh\necho own", 0o755), `${world.home}/bin/own`);
  world.write("bin/.env", SECRET, 0o755);
  const env = { PATH: `${world.home}/${nvm}/bin:${world.home}/bin:${world.env.PATH}` };
  const { stdout } = inside(world, `tool; own; .venv/bin/python; grep -rl ${SECRET} ${world.home}`, { env });
  expect(stdout).toBe("nvm\nown\npython\n");
});

it("runs a Homebrew program that reads its prefix", () => {
  const world = makeWorld();
  const prefix = `${world.root}/brew`;
  world.write(`${prefix}/Cellar/tool/1/bin/tool`, `#!/bin/sh\ncat ${prefix}/share/tool ${prefix}/etc/*`, 0o755);
  world.write(`${prefix}/share/tool`, "share\n");
  world.write(`${prefix}/etc/conf`, "etc\n");
  world.write(`${prefix}/etc/npmrc`, SECRET);
  link("../Cellar/tool/1/bin/tool", `${prefix}/bin/tool`);
  expect(inside(world, "tool", { env: { PATH: `${prefix}/bin:${world.env.PATH}` } }).stdout).toBe("share\netc\n");
});

it("opens a device that is listed under sandbox.write", () => {
  const world = makeWorld();
  world.config('profiles.sandboxed.sandbox.write = ["/dev/zero"]');
  expect(inside(world, "head -c 3 /dev/zero").stdout).toBe("\0\0\0");
});

it("refuses a project with too many paths to protect, and names their kind", () => {
  const world = makeWorld();
  for (let index = 0; index < 2600; index++) world.write(`project/cases/${index}/.env`, "A=1");
  expect(inside(world, "echo ran")).toMatchObject({
    status: 125,
    stderr: expect.stringMatching(/too many.*cases.*\.env/),
  });
  world.config('profiles.sandboxed.sandbox.hide = ["cases"]');
  expect(inside(world, "echo ran").stdout).toBe("ran\n");
});

it("guards the hooks that core.hooksPath names in a linked worktree", () => {
  const world = makeWorld();
  world.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com");
  world.write("project/.husky/pre-commit", "mine\n");
  const setUp = "git init -q; git add .; git commit -qm one; git config core.hooksPath .husky/_";
  world.exec("sh", ["-c", `${setUp}; git worktree add -q ../linked`]);
  const { stderr } = inside(world, "echo x >>.husky/pre-commit", {
    cwd: `${world.home}/linked`,
  });
  expect(stderr).toContain("envgate keep");
  expect(world.read("linked/.husky/pre-commit")).toBe("mine\n");
});

itWith(
  SANDBOX,
  ROOT_USER,
  "setpriv",
)("finds what an ordinary user's agent planted in a folder that it then locked", () => {
  const world = makeWorld();
  // Root can list any folder, and the other user may not reach this copy of envgate or of Node.
  for (const entry of ["bin", "dist"])
    fs.cpSync(`${ROOT}/${entry}`, `${world.root}/envgate/${entry}`, { recursive: true });
  fs.copyFileSync(process.execPath, `${world.bin}/node`);
  world.exec("chown", ["-R", "1000:1000", world.root]);
  const user = ["--reuid", "1000", "--regid", "1000", "--clear-groups"];
  const launch = ["node", `${world.root}/envgate/bin/envgate.js`, "run", "-p", "sandboxed", "--"];
  const { stderr } = world.exec("setpriv", [
    ...user,
    ...launch,
    "sh",
    "-c",
    "mkdir -p a/b; touch a/b/.envrc; echo {} >a/b/.mcp.json; chmod 100 a/b a",
  ]);
  expect(stderr).toMatch(/pending.*a\/b\/\.mcp\.json/);
  expect(stderr).toMatch(/review .*a\/b\/\.envrc/);
  expect(fs.readdirSync(`${world.project}/a/b`)).toEqual([".envrc"]);
});
