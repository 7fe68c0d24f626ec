// Which of a project's files the inventory finds, with real git.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { isInDependencies } from "../../src/credentials/file-roles";
import { mayKeepSecrets } from "../../src/credentials/git-view";
import { Inventory } from "../../src/credentials/inventory";
import { MOST_OTHER_FILES } from "../../src/credentials/project-choice";
import { itWith, POSIX, SANDBOX } from "../support/extras";
import { fake, makeWorld, SYSTEM_PATH } from "../support/world";

const it = itWith(POSIX);
const SECRET = fake("Zq");
const TEXT = `url = "https://shop:${SECRET}@db.shop.io/shop"\n`;
const COMMIT = "git -c user.name=a -c user.email=a@b.test commit -qm a";

function makeProject(PATH = SYSTEM_PATH) {
  const world = makeWorld();
  const root = fs.realpathSync(path.join(world.home, "project"));
  const env = new Map(Object.entries({ PATH: PATH.replaceAll("~", world.home), HOME: world.home }));
  const host = { platform: process.platform, home: world.home, cwd: root, env, undecodable: new Set() };
  const facts = { host, places: { cache: `${world.home}/cache`, state: `${world.home}/state` }, self: { dist: root } };
  const inventory = new Inventory(facts);
  const search = (by = inventory) => by.project({ roots: [root] });
  return {
    ...{ world, root, host, facts, inventory, search },
    write: (names, text = TEXT) => names.map((name) => world.write(`project/${name}`, text)),
    sh: (script) => expect(world.exec("sh", ["-ec", script]).status).toBe(0),
    async found(by = inventory) {
      const { files } = await search(by);
      return files.flatMap((file) => (file.isCommitted ? [] : path.relative(root, file.path))).sort();
    },
  };
}

const words = (text) => text.trim().split(/\s+/);

it("searches what is untracked or ignored, but not test suites, output or dependencies", async () => {
  const { write, sh, found } = makeProject();
  write(words("config/app.yml build/make.sh"));
  write(words("log/.keep composer.json"), "");
  sh(`git init -q; git add .; ${COMMIT}; echo >>config/app.yml; echo 'ignored/' >.gitignore`);
  const searched = words(`config/database.yml notes any.thing build/signing.conf wp-config.php fw/secrets.h
    ignored/deploy.py ignored/tests/account.yml dist/.env src/vendor/credentials.ini src/new.ts README.md try.sh
    Site/db.config`);
  const spared =
    words(`tests/users.yml www/site/index.html www/site/db.config config.example.yml server.log log/today dist/app.js
    dist/config.json .cache/a.yml node_modules/a/a.yml vendor/a/secrets.yml env/pyvenv.cfg env/a.yml Pods/a/a.yml
    ignored/a.js ignored/a.js.map ignored/lib/a.js`);
  write([...searched, ...spared]);
  write(words("src/form.ts src/form.test.ts"), 'const password = form.get("password") ?? "password123";\n');
  expect(await found()).toEqual(searched.sort());
});

it("asks each nested repository and worktree about its own files", async () => {
  const { write, sh, found } = makeProject();
  write(words("a.yml inner/a.yml"));
  sh(`git init -q; git add a.yml; ${COMMIT}; git worktree add -q tree; cd inner; git init -q; git add .; ${COMMIT}`);
  write(words("inner/b.yml tree/b.yml inner/b.py"));
  expect(await found()).toEqual(["inner/b.py", "inner/b.yml", "tree/b.yml"]);
});

it.each([
  ["no repository", SYSTEM_PATH, "true"],
  ["no git", "/nowhere", `git init -q; git add .; ${COMMIT}`],
  ["an outer repository that ignores it", SYSTEM_PATH, "cd ..; git init -q; echo '*' >.gitignore"],
])("takes every file for untracked with %s", async (_, PATH, script) => {
  const { write, sh, found } = makeProject(PATH);
  write(words("a.yml a.py"));
  sh(script);
  expect(await found()).toEqual(["a.py", "a.yml"]);
});

it("counts an unsearchable file as secret only by its name or place", async () => {
  const { write, found, search, root } = makeProject();
  write(words("shop.db data.bin api.key secrets/blob.bin secrets/all.zip"), "\0\x01");
  write(["set.csv"], "1,2\n".repeat(300_000));
  write(["secrets/postgres"], "MapleOtter!\n");
  expect(await found()).toEqual(words("api.key secrets/all.zip secrets/blob.bin secrets/postgres"));
  expect((await search()).tooLarge).toEqual([`${root}/set.csv`]);
});

it("finds settings behind a data set, and names what it left out", async () => {
  const { write, found, search, root } = makeProject();
  write(
    Array.from({ length: MOST_OTHER_FILES + 9 }, (_, index) => `a/${index}.json`),
    "{}",
  );
  write(["z/deep/down/db.yml"]);
  expect(await found()).toEqual(["z/deep/down/db.yml"]);
  expect((await search()).unsearched).toEqual([`${root}/a`]);
});

it("searches settings before any amount of untracked code", async () => {
  const { write, found } = makeProject();
  write(
    Array.from({ length: MOST_OTHER_FILES }, (_, index) => `a/${index}/a.py`),
    "",
  );
  write(words("z/a.yml z/b.yml"));
  expect(await found()).toEqual(["z/a.yml", "z/b.yml"]);
});

it("starts git again only after a change, notices each change, and runs no git from the project", async () => {
  const { world, write, sh, found } = makeProject(`~/project/bin:~/spy:${SYSTEM_PATH}`);
  world.write("spy/git", `#!/bin/sh\necho >>${world.home}/calls\nPATH=${SYSTEM_PATH} exec git "$@"\n`, 0o755);
  world.write("project/bin/git", `#!/bin/sh\necho >${world.home}/escaped\n`, 0o755);
  write(words("a.yml .gitignore"), "");
  write(words("b.example.py .env"));
  sh(`git init -q; git add .env; ${COMMIT}`);
  const calls = () => fs.statSync(`${world.home}/calls`).size;
  // A folder that has only just changed is listed again.
  await sleep(2100);
  expect(await found()).toEqual([]);
  const before = calls();
  write(["a.yml"]);
  expect(await found()).toEqual(["a.yml"]);
  expect(calls()).toBe(before);
  write([".gitignore"], "b.example.py\n");
  expect(await found()).toEqual(["a.yml", "b.example.py"]);
  write(words(".env new/c.yml"), `${TEXT}\n`);
  expect(await found()).toEqual([".env", "a.yml", "b.example.py", "new/c.yml"]);
  expect(fs.existsSync(`${world.home}/escaped`)).toBe(false);
});

it("keeps a file that was staged since, until it is as committed", async () => {
  const { write, sh, found, facts, world } = makeProject();
  async function launch() {
    const inventory = new Inventory(facts);
    const files = await found(inventory);
    inventory.saveVerdicts();
    return files;
  }
  write(["a.yml"]);
  sh("git init -q");
  expect(await launch()).toEqual(["a.yml"]);
  sh(`git add a.yml; ! grep -r ${SECRET} ${world.home}/cache`);
  expect(await launch()).toEqual(["a.yml"]);
  sh(COMMIT);
  expect(await launch()).toEqual([]);
  sh("echo >>a.yml");
  expect(await launch()).toEqual([]);
});

it("says where a secret's value may be kept", async () => {
  const { write, sh, host, root } = makeProject();
  const fit = write(words(".env.local secrets.json ignored/db.yml"));
  const unfit = write(words(".env config.json .env.example src/secrets.ts ignored/a.log ignored/dist/a.js"));
  sh("git init -q; git add .env; echo ignored >.gitignore");
  const paths = [...fit, ...unfit].map((it) => fs.realpathSync(it));
  expect(await mayKeepSecrets(host, root, paths)).toEqual(paths.slice(0, fit.length));
  expect(await mayKeepSecrets({ ...host, env: new Map() }, root, paths)).toEqual([]);
  expect(words("node_modules/a/b.js a/vendor/b.go src/vendors.ts").map(isInDependencies)).toEqual([true, true, false]);
});

itWith(SANDBOX)("redacts them under the guard, leaves the rest writable, and warns at a limit", () => {
  const { world, write, sh } = makeProject();
  write(words("config/database.yml app.log new.py"));
  write(["data/set.csv"], "1,2\n".repeat(300_000));
  sh("git init -q");
  const script = "set -e; for file in app.log new.py data/set.csv; do echo >>$file; done; cat config/database.yml";
  const run = () => world.envgate(["run", "--guard", "--", "sh", "-c", script]);
  const { stdout, stderr } = run();
  expect(stdout).toBe(TEXT.replace(SECRET, "withheld-by-envgate"));
  expect(stderr).toContain("a secret may be readable in ~/project/data/set.csv");
  world.config('[profiles.default.sandbox]\nwrite = ["~/project/data"]');
  expect(run().stderr).not.toContain("readable");
});
