import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { it as always, describe, expect } from "vitest";
import { EXTRAS, itWith, ROOT_USER, SANDBOX } from "../support/extras";
import { BIN, fake, filesUnder, makeWorld, ROOT } from "../support/world";

const it = itWith(SANDBOX);
const SECRET = fake("Zq");
const KEY = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
const OLD_BUBBLEWRAP = `${EXTRAS}/old-bubblewrap/usr/bin`;

function home(files = {}) {
  const world = makeWorld();
  world.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com\n");
  for (const [file, text] of Object.entries(files)) world.write(file, text, text.startsWith("#!") ? 0o755 : 0o644);
  const inside = (script, { flags = [], ...options } = {}) =>
    world.envgate(["run", "-q", "--guard", ...flags, "--", "sh", "-c", script], options);
  function link(target, file) {
    fs.mkdirSync(path.dirname(`${world.home}/${file}`), { recursive: true });
    fs.symlinkSync(target, `${world.home}/${file}`);
  }
  return { ...world, inside, link };
}

const SEARCH = `grep -Rls ${SECRET} ~ /proc/*/environ /tmp /var/tmp`;

describe("the home", () => {
  it("shows settings and toolchains, and no secret", () => {
    const world = home({
      ".m2/settings.xml": `<settings><id>corp</id><password>${SECRET}</password></settings>\n`,
      ".gradle/gradle.properties": `org.gradle.caching=true\nsigningPassword=${SECRET}\n`,
      ".cargo/credentials.toml": `[registry]\ntoken = "${SECRET}"\n`,
      ".cargo/registry/crate": "crate\n",
      ".config/plain/config": "colour = blue\n",
      ".config/unknown/config.yaml": `api_key: ${SECRET}\n`,
      ".config/unknown/session": SECRET.toLowerCase(),
      ".config/app/Local State": "{}",
      ".config/app/Default/data": SECRET,
      ".local/share/tool/data.db": `\0${SECRET}`,
      ".local/share/keyrings/login": SECRET,
      ".ssh/known_hosts": "host\n",
      ".ssh/work": SECRET,
      ".psql_history": SECRET,
      ".codex/auth.json": SECRET,
      "notes.txt": SECRET,
    });
    const files =
      ".m2/settings.xml .gradle/gradle.properties .cargo/registry/crate .config/plain/config .ssh/known_hosts";
    const { stdout } = world.inside(`${SEARCH}; cd; ls -d .config/*; ls; cat ${files}`);
    expect(stdout).toBe(`.config/plain\nproject
<settings><id>corp</id><password>withheld-by-envgate</password></settings>
org.gradle.caching=true\nsigningPassword=withheld-by-envgate\ncrate\ncolour = blue\nhost\n`);
  });

  it("takes the secrets out of each installed version's settings, and of cached repositories' addresses", () => {
    const npmrc = `fund=false\n_authToken=${SECRET}\n`;
    const url = `https://me:${SECRET}@example.com/a`;
    const config = `[remote "origin"]\n\turl = ${url}\n`;
    const files = {
      ".local/share/fnm/node-versions/v22/installation/etc/npmrc": npmrc,
      ".nvm/versions/node/v22/etc/npmrc": npmrc,
      ".local/share/mise/installs/node/22/etc/npmrc": npmrc,
      ".sdkman/candidates/maven/3.9/conf/settings.xml": `<settings><password>${SECRET}</password></settings>\n`,
      ".cache/pre-commit/repo1/.git/config": config,
      ".cache/uv/git-v0/db/1/.git/config": config,
      "go/pkg/mod/cache/vcs/1/config": config,
      ".cargo/git/db/a-1/FETCH_HEAD": `${"0".repeat(40)}\t\t${url}\n`,
    };
    // These two are hidden whole, as in the sandbox.
    const paths = Object.keys(files).filter((file) => !/nvm|mise/.test(file));
    const { stdout } = home(files).inside(`${SEARCH}; cd; grep -l withheld-by-envgate ${paths.join(" ")}`);
    expect(stdout).toBe(`${paths.join("\n")}\n`);
  });

  it("takes writes that never reach the real one", () => {
    const world = home({ ".npmrc": `_authToken=${SECRET}\n`, ".cache/pip/a": "old" });
    const before = filesUnder(world.home).map((file) => [file, world.read(file)]);
    expect(
      world.inside("cd; echo new >.npmrc; rm -r .cache/pip .gitconfig; mkdir .cache/pip; cat .npmrc; ls .cache/pip")
        .stdout,
    ).toBe("new\n");
    expect(before.map(([file]) => [file, world.read(file)])).toEqual(before);
    expect(fs.readdirSync(`${world.home}/.cache/envgate/launches`)).toEqual([]);
  });

  it("follows a dotfile manager's links, and shows nothing else of its repository", () => {
    const world = home({
      "dotfiles/bashrc": `A=1\nexport B_TOKEN=${SECRET}\n`,
      "dotfiles/vimrc": "vim\n",
      "dotfiles/tool/rc": "tool\n",
      "dotfiles/notes": SECRET,
    });
    for (const [target, file] of [
      ["bashrc", ".bashrc"],
      ["vimrc", ".vimrc"],
      ["tool", ".config/tool"],
    ])
      world.link(`${world.home}/dotfiles/${target}`, file);
    expect(world.inside(`${SEARCH}; cd; cat .bashrc .vimrc .config/tool/rc`).stdout).toBe(
      "A=1\nexport B_TOKEN=withheld-by-envgate\nvim\ntool\n",
    );
  });

  it("runs an unknown toolchain from PATH, and one that a variable moved out of the home", () => {
    const world = home({
      "tools/lang-1/bin/lang": '#!/bin/sh\ncat "$(dirname $0)/../std/x"',
      "tools/lang-1/std/x": "std\n",
      "tools/lang-1/auth.toml": `token = "${SECRET}"`,
      "tools/notes": SECRET,
    });
    world.write(`${world.root}/cargo/registry/x`, "crate\n");
    world.write(`${world.root}/cargo/credentials.toml`, `token = "${SECRET}"`);
    const env = { PATH: `${world.home}/tools/lang-1/bin:${world.env.PATH}`, CARGO_HOME: `${world.root}/cargo` };
    expect(world.inside(`${SEARCH}; lang; cat $CARGO_HOME/registry/x`, { env }).stdout).toBe("std\ncrate\n");
  });

  it("follows links into ~/.dotfiles, and what the start-up files source", () => {
    const world = home({
      ".dotfiles/bashrc": 'D="$HOME/.dotfiles"\n. $D/a.sh\n. ~/.private\nfor f in ~/shell/*.sh; do . "$f"; done\n',
      ".dotfiles/a.sh": `A=1\nexport A_TOKEN=${SECRET}\n`,
      ".dotfiles/tool/rc": "tool\n",
      ".dotfiles/notes": "notes\n",
      ".private": `B=2\nexport B_TOKEN=${SECRET}\n`,
      "shell/c.sh": "C=3\n",
      "shell/notes": "notes\n",
    });
    world.link(`${world.home}/.dotfiles/bashrc`, ".bashrc");
    world.link(`${world.home}/.dotfiles/tool`, ".config/tool");
    const script = `${SEARCH}; cd; . ./.bashrc; echo $A $B $C; cat .config/tool/rc .dotfiles/notes shell/notes`;
    expect(world.inside(script).stdout).toBe("1 2 3\ntool\n");
  });

  it("knows an environment by its layout, and takes the secrets out of its settings", () => {
    const world = home({
      "prefix/bin/tool": "#!/bin/sh\n",
      "prefix/conda-meta/history": "created\n",
      "prefix/envs/a/conda-meta/state": `{"env_vars":{"API_TOKEN":"${SECRET}"}}`,
      "prefix/envs/a/etc/conda/activate.d/vars.sh": `export API_TOKEN=${SECRET}\n`,
      ".virtualenvs/a/bin/postactivate": `export DB_PASSWORD=${SECRET}\n`,
      ".virtualenvs/a/pip.conf": `index-url = https://me:${SECRET}@example.com\n`,
      ".platformio/appstate.json": `{"accessToken":"${SECRET}"}`,
      ".deno/auth/a.json": `{"token":"${SECRET}"}`,
    });
    for (let index = 0; index < 1600; index++) world.write(`prefix/pkgs/${index}`, "x");
    const env = { PATH: `${world.home}/prefix/bin:${world.env.PATH}` };
    const script = `${SEARCH}; cd; cat prefix/conda-meta/history .virtualenvs/a/bin/postactivate prefix/pkgs/0`;
    expect(world.inside(script, { env })).toMatchObject({
      stdout: "created\nexport DB_PASSWORD=withheld-by-envgate\nx",
      stderr: "",
    });
  });

  it("finds secrets in settings that are programs, in cookie jars and in two-line logins", () => {
    const world = home({
      ".emacs": `(setq gptel-api-key "${SECRET}")\n`,
      ".tmux.conf": `set-environment -g API_TOKEN ${SECRET}\n`,
      ".sbt/1.0/a.sbt": `credentials += Credentials("Realm", "host", "me", "${SECRET}")\n`,
      ".julia/config/startup.jl": `ENV["API_TOKEN"]="${SECRET}"\n`,
      ".config/fetch/jar": `.example.com\tTRUE\t/\tTRUE\t0\tsid\t${SECRET}\n`,
      ".config/vpn/auth.txt": `me\n${SECRET}\n`,
    });
    expect(world.inside(`${SEARCH}; cat ~/.emacs`).stdout).toBe('(setq gptel-api-key "withheld-by-envgate")\n');
  });

  it("takes the secrets out of scripts that PATH reaches in hidden folders", () => {
    const script = `#!/bin/sh\nexport API_TOKEN=${SECRET}\necho $API_TOKEN\n`;
    const world = home({
      "dotfiles/bin/linked": script,
      "dotfiles/bin/beside": script,
      "dotfiles/bin/session": SECRET,
      "scripts/loose": script,
    });
    world.link(`${world.home}/dotfiles/bin/linked`, ".local/bin/linked");
    const env = { PATH: `${world.home}/.local/bin:${world.home}/scripts:${world.env.PATH}` };
    expect(world.inside(`${SEARCH}; linked; loose`, { env }).stdout).toBe("withheld-by-envgate\n".repeat(2));
  });

  it("redacts one person's additions to a project's settings", () => {
    const world = home({
      "project/config/application-local.properties": `port=1\ndb.password=${SECRET}\n`,
      "project/compose.override.yml": `environment:\n  API_TOKEN: ${SECRET}\n`,
      "project/local_settings.py": `SECRET_KEY = "${SECRET}"\n`,
    });
    expect(world.inside(`${SEARCH}; cat config/*`).stdout).toBe("port=1\ndb.password=withheld-by-envgate\n");
  });

  it("hides a folder that is too large to search, and says so", () => {
    const world = home();
    for (let index = 0; index < 1600; index++) world.write(`.big/${index % 40}/${index}`, "x");
    expect(world.inside("ls ~/.big || echo hidden")).toMatchObject({
      stdout: "hidden\n",
      stderr: expect.stringMatching(/too large.*~\/\.big/),
    });
    world.config('profiles.default.sandbox.read = ["~/.big"]');
    expect(world.inside("cat ~/.big/0/0")).toMatchObject({ stdout: "x", stderr: "" });
  });

  it("notices a secret that was added to a file which was clean, or during the launch", async () => {
    const world = home({ ".config/tool/rc": "colour = blue\n" });
    expect(world.inside("cat ~/.config/tool/rc").stdout).toBe("colour = blue\n");
    world.write(".config/tool/rc", `password = ${SECRET}\n`);
    const { child, output, done } = world.start([
      "run",
      "-q",
      "--guard",
      "--",
      "sh",
      "-c",
      `echo up; read go; ${SEARCH}`,
    ]);
    await expect.poll(() => output.stdout, { timeout: 30_000 }).toBe("up\n");
    for (const file of [".aws/credentials", ".netrc"]) world.write(file, SECRET);
    child.stdin.end("\n");
    expect((await done).stdout).toBe("up\n");
  });

  itWith(
    SANDBOX,
    ROOT_USER,
    "unshare",
  )("is shown where another file system is mounted in it", () => {
    const world = home({ ".npmrc": `fund=false\n_authToken=${SECRET}\n`, ".cache/pip/a": "pip\n", ".netrc": SECRET });
    const setUp = 'mkdir ~/.cache/uv; mount -t tmpfs uv ~/.cache/uv; echo uv >~/.cache/uv/a; "$@"; cat ~/.cache/uv/a';
    const script = `${SEARCH}; cd; head -n1 .npmrc; cat .cache/pip/a .cache/uv/a; echo new >.cache/uv/a`;
    const { stdout } = world.exec("unshare", [
      "-m",
      "sh",
      "-c",
      setUp,
      "sh",
      "node",
      BIN,
      "run",
      "-q",
      "--guard",
      "--",
      "sh",
      "-c",
      script,
    ]);
    expect(stdout).toBe("fund=false\npip\nuv\nuv\n");
  });

  itWith(
    SANDBOX,
    ROOT_USER,
    "setpriv",
    `${OLD_BUBBLEWRAP}/bwrap`,
  )("works for an ordinary user with bubblewrap 0.8", () => {
    const world = home({ ".npmrc": `fund=false\n_authToken=${SECRET}\n`, ".netrc": SECRET });
    for (const entry of ["bin", "dist"])
      fs.cpSync(`${ROOT}/${entry}`, `${world.root}/envgate/${entry}`, { recursive: true });
    fs.copyFileSync(process.execPath, `${world.bin}/node`);
    world.exec("chown", ["-R", "1000:1000", world.root]);
    const user = ["--reuid", "1000", "--regid", "1000", "--clear-groups"];
    const launch = ["node", `${world.root}/envgate/bin/envgate.js`, "run", "--guard", "--", "sh", "-c"];
    const script = `${SEARCH}; bwrap --version; id -u; touch ~/new && head -n1 ~/.npmrc`;
    const result = world.exec("setpriv", [...user, ...launch, script], {
      env: { PATH: `${OLD_BUBBLEWRAP}:${world.env.PATH}` },
    });
    expect(result).toMatchObject({
      stdout: "bubblewrap 0.8.0\n1000\nfund=false\n",
      stderr: expect.stringMatching(/^envgate: the command changed 1 file[^\n]*\n$/),
    });
  });
});

describe("the project", () => {
  it("has its secrets replaced, and none of the copies is committed", () => {
    const world = home({
      "project/.env": `PORT=1\nA_TOKEN=${SECRET}\n`,
      "project/.npmrc": `_authToken=${SECRET}\n`,
      "project/certs/dev.key": KEY,
      "project/certs/deploy": KEY,
      "project/a": "a",
    });
    world.exec("sh", ["-c", `git init -q; git remote add origin https://me:${SECRET}@example.com/a`]);
    const { stdout } = world.inside(`${SEARCH}; cat .env certs/*; git remote get-url origin; git add -A; git ls-files`);
    expect(stdout).toBe("PORT=1\nA_TOKEN=withheld-by-envgate\nhttps://me:withheld-by-envgate@example.com/a\na\n");
    expect(world.read("project/.git/config")).toContain(SECRET);
  });

  it("commits without a signature, and says so", () => {
    const world = home();
    world.exec("sh", ["-c", "git init -q; git config --global commit.gpgsign true"]);
    expect(world.inside("git commit -q --allow-empty -m one")).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("not signed"),
    });
  });

  it("keeps the identity of a configuration that lies among other projects", () => {
    const world = home({ "work/gitconfig": `[user]\nname = At Work\n[github]\ntoken = ${SECRET}\n`, "work/app/a": "" });
    const cwd = `${world.home}/work/app`;
    world.exec("sh", ["-c", "git init -q; git config --global includeIf.gitdir:~/work/.path ~/work/gitconfig"], {
      cwd,
    });
    expect(world.inside(`${SEARCH}; git config user.name; mv a .. 2>&-; ls`, { cwd }).stdout).toBe("At Work\na\n");
  });
});

it("gives the command exactly the policy's environment, and keeps init_script", () => {
  const world = home({ "project/venv/activate": "export VIRTUAL_ENV=$PWD/venv" });
  world.config('profiles.default.init_script = ". venv/activate"');
  const odd = { "it's.odd": "a b\n$HOME", "-i": "1", IFS: "x", EMPTY: "" };
  const env = world.childEnv(["--guard"], { env: odd });
  expect(env).toMatchObject({ ...odd, HOME: world.home, VIRTUAL_ENV: `${world.project}/venv` });
  expect(Object.keys(env).filter((name) => /^(ENVGATE_RENAMED|OLDPWD|SHLVL|_$)/.test(name))).toEqual([]);
});

it("is explained without effects, and passes the doctor's probe", () => {
  const world = home({ ".npmrc": `_authToken=${SECRET}\n`, ".netrc": SECRET });
  const { sandbox } = world.json(["explain", "--json", "--guard"]);
  expect([sandbox.redacted, sandbox.hidden]).toEqual([
    [`${world.home}/.npmrc`],
    expect.arrayContaining([`${world.home}/.netrc`]),
  ]);
  expect(fs.existsSync(`${world.home}/.cache`)).toBe(false);
  const statuses = Object.fromEntries(
    world.json(["doctor", "--json", "--guard"]).checks.map((it) => [it.id, it.status]),
  );
  expect(statuses).toMatchObject({ "sandbox.boundary": "pass", "bypass.home": "pass" });
});

it("adds the sandbox to a separate home, and can be turned off for one launch", () => {
  const world = home({ ".bashrc": "mine" });
  world.config("profiles.default.guard = true");
  expect(world.inside(`cat ${world.home}/.bashrc || echo hidden`, { flags: ["-p", "isolated"] }).stdout).toBe(
    "hidden\n",
  );
  world.envgate(["run", "--no-guard", "--", "touch", `${world.home}/real`]);
  expect(fs.existsSync(`${world.home}/real`)).toBe(true);
});

always("launches nothing where it cannot be had, and names --mask", () => {
  const result = makeWorld({ PATH: "/nonexistent" }).envgate(["run", "--guard", "/bin/echo", "ran"]);
  expect(result).toMatchObject({ status: 125, stdout: "", stderr: expect.stringContaining("--mask") });
});
