// What stays covered in the folders, links and copies that lead to more files than the project's own.
import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import { it as always, describe, expect } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld } from "../support/world";

const it = itWith(SANDBOX);
const SECRET = fake("Zq");
const KEY = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
const DOTENV = `PORT=1\nA_TOKEN=${SECRET}\n`;
const REDACTED = "PORT=1\nA_TOKEN=withheld-by-envgate\n";

function home(files, links = {}) {
  const world = makeWorld();
  world.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com\n");
  world.write("work/app/a", "1\n");
  for (const [file, text] of Object.entries(files)) world.write(file, text);
  for (const [file, target] of Object.entries(links))
    fs.symlinkSync(`${world.home}/${target}`, `${world.home}/${file}`);
  const cwd = `${world.home}/work/app`;
  const outside = (script) => world.exec("sh", ["-c", script], { cwd });
  const inside = (script, flags = ["--guard"]) =>
    world.envgate(["run", "-q", ...flags, "--", "sh", "-c", script], { cwd });
  return { ...world, inside, outside };
}

describe.each([
  ["default", ["--guard"]],
  ["sandboxed", ["-p", "sandboxed"]],
])("a folder that the %s profile shows", (profile, flags) => {
  const files = {
    ".config/gh/hosts.yml": `github.com:\n  oauth_token: ${SECRET}\n`,
    ".config/gcloud/other": SECRET,
    ".config/tool/rc": "plain\n",
    "dotfiles/npm": `fund=false\n_authToken=${SECRET}\n`,
    "dotfiles/bash": `export A_TOKEN=${SECRET}\n`,
    "dotfiles/notes": "plain\n",
    "work/other/.env": DOTENV,
    "work/other/deploy.pem": KEY,
    "work/other/config/database.yml": `password: ${SECRET}\n`,
    "work/other/notes": "plain\n",
  };
  const links = { ".npmrc": "dotfiles/npm", ".bashrc": "dotfiles/bash" };

  it.each([
    ['read = ["~/.config"]', ".config/tool/rc", []],
    ['read = ["~/dotfiles"]', "dotfiles/notes", []],
    ['write = [".."]', "work/other/notes", []],
    ['read = ["~"]', "work/other/notes", []],
    ['read = ["~/.config", "~/.config/gh"]', ".config/tool/rc", [".config/gh/hosts.yml"]],
    ['read = ["..", "../other/.env"]', "work/other/notes", ["work/other/.env"]],
  ])("keeps its credentials covered with %s", (settings, plain, whole) => {
    const world = home(files, links);
    world.config(`[profiles.${profile}.sandbox]\n${settings}\n`);
    const script = `cd ${world.home}; cat ${plain}; grep -lsE '${SECRET}|PRIVATE KEY' ${Object.keys(files).join(" ")}`;
    expect(world.inside(script, flags).stdout).toBe(["plain", ...whole, ""].join("\n"));
  });

  it("keeps its copies out of its own repository's commits", () => {
    const world = home(files);
    world.outside("git init -q ../other");
    world.config(`[profiles.${profile}.sandbox]\nwrite = [".."]\n`);
    expect(world.inside("cd ../other; git add -A; git ls-files", flags).stdout).toBe("notes\n");
  });
});

it("says that a shown folder was too large to search in full", () => {
  const world = home({});
  for (let index = 0; index < 2100; index++) world.write(`data/${index}.txt`, "x");
  world.config('profiles.default.sandbox.read = ["~/data"]');
  expect(world.inside("cat ~/data/0.txt")).toMatchObject({
    stdout: "x",
    stderr: expect.stringMatching(/too large to search in full.*~\/data/),
  });
});

it("covers the copies that editors and file managers make, and what lies in a cache folder", () => {
  const copies = [".env copy", "#.env#", ".env (1)", ".env - Copy", ".env - Kopie", ".env2", "Copy of .env"];
  const names = [...copies, "cache/.env", "cache/deep/.env"];
  const world = home({
    ...Object.fromEntries(names.map((name) => [`work/app/${name}`, DOTENV])),
    "work/app/..env.swp": `b0VIM\0${DOTENV}`,
    "work/app/.npmrc copy 2": `_authToken=${SECRET}\n`,
    "work/app/id_rsa (1)": SECRET,
    "work/app/cache/CACHEDIR.TAG": "",
  });
  const script = `grep -rl ${SECRET} .; cat ${names.map((name) => `'${name}'`).join(" ")}`;
  expect(world.inside(script).stdout).toBe(REDACTED.repeat(names.length));
});

it.each([
  String.raw`. ~/dotfiles/a\ b.sh`,
  String.raw`for file in ~/dotfiles/a\ *.sh; do . "$file"; done`,
  `. "$(dirname "$(readlink -f "\${BASH_SOURCE[0]}")")/a b.sh"`,
  `self=$(realpath "$BASH_SOURCE")\nhere="$(cd "$(dirname -- "$self")" >/dev/null && pwd)"\n. "$here/a b.sh"`,
])("shows what a linked .bashrc sources with %s", (line) => {
  const files = {
    "dotfiles/bashrc": `export A_TOKEN=${SECRET}\n${line}\n`,
    "dotfiles/a b.sh": `export B_TOKEN=${SECRET}\necho sourced\n`,
    "dotfiles/notes": "notes\n",
  };
  const world = home(files, { ".bashrc": "dotfiles/bashrc" });
  const script = `bash --norc -c '. ~/.bashrc; echo $A_TOKEN $B_TOKEN'; cat ~/dotfiles/notes`;
  expect(world.inside(script).stdout).toBe("sourced\nwithheld-by-envgate withheld-by-envgate\n");
});

it("redacts a .env file that a link leads to outside the project, and opens no other file so", () => {
  const world = home(
    { "vault/prod.env": DOTENV, "vault/notes": "notes\n", "hidden/.env": DOTENV },
    {
      "work/app/.env.production": "vault/prod.env",
      "work/app/.env.a": "vault/notes",
      "work/app/.env.b": "hidden/.env",
    },
  );
  world.config('profiles.default.sandbox.hide = ["~/hidden"]');
  expect(world.inside("cat .env.*", ["--guard", "--pass", "A_TOKEN"]).stdout).toBe(REDACTED);
  expect(world.inside("echo A=1 >>.env.production").status).not.toBe(0);
  expect(world.outside("cat .env.production").stdout).toBe(DOTENV);
});

it("stashes untracked files, and says why it cannot stash a covered one", () => {
  const world = home({
    "work/app/.env": DOTENV,
    "work/app/deploy.pem": KEY,
    "work/app/db.yml": `password: ${SECRET}\n`,
  });
  world.outside("git init -q; git add a; git commit -qm a; echo 2 >a; echo new >b");
  const state = () => world.outside("cat a b .env deploy.pem db.yml; git stash list").stdout;
  const before = state();
  expect(world.inside("git stash -qu && test ! -e b && git stash pop -q")).toMatchObject({ status: 0, stderr: "" });
  const { status, stderr } = world.inside("git stash -a");
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/^envgate: .env is .*git stash -u/);
  expect(state()).toBe(before);
  // This takes precedence over the patterns by which git passes over covered files.
  world.outside("echo '!*.yml' >.gitignore");
  const [, remedy] = /as in: (.*)/.exec(world.inside("git stash -u").stderr);
  expect(world.inside(`${remedy} && test ! -e b && git stash pop`).status).toBe(0);
  expect(state()).toBe(before);
});

always("says that sandbox.hide needs the guard, unless the user has just turned that off", () => {
  const world = home({});
  world.config('profiles.default.sandbox.hide = ["a"]');
  const said = /sandbox\.hide hides nothing/;
  for (const flags of [[], ["--mask"]]) expect(world.envgate(["explain", ...flags]).stdout).toMatch(said);
  const run = (...flags) => world.envgate(["run", ...flags, "--", process.execPath, "-v"]).stderr;
  expect(run()).toMatch(said);
  expect(run("--no-guard")).not.toMatch(said);
  expect(world.envgate(["explain", "--no-guard"]).stdout).toMatch(said);
});
