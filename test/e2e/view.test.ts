// What `explain` says of each file is what a real child finds.
import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import { describe, expect } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { fake, filesUnder, makeWorld } from "../support/world";

const it = itWith(SANDBOX);
const SECRET = fake("Zq");
const KEY = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
const json = (value) => `${JSON.stringify(value)}\n`;

const FILES = {
  ".aws/credentials": `[default]\naws_secret_access_key = ${SECRET}\n`,
  ".aws/config": "[default]\nregion = eu-west-1\n",
  ".npmrc": `fund=false\n_authToken=${SECRET}\n`,
  ".bashrc": ". ~/dotfiles/work.sh\n",
  "dotfiles/work.sh": `A=1\nexport WORK_TOKEN=${SECRET}\n`,
  "dotfiles/notes": "notes\n",
  ".kube/config": `apiVersion: v1\nusers:\n- user:\n    token: ${SECRET}\n`,
  ".config/tool/rc": "colour = blue\n",
  ".config/unknown/config.yaml": `api_key: ${SECRET}\n`,
  ".config/unknown/other": "other\n",
  ".bash_history": "ls\n",
  ".claude/settings.json": json({ model: "opus", env: { SHOP_TOKEN: SECRET } }),
  ".claude/CLAUDE.md": "Be brief.\n",
  ".claude/projects/-other/a.jsonl": "{}\n",
  ".codex/config.toml": 'model = "a"\n',
  "Documents/taxes.txt": "taxes\n",
  "work/lib/a.txt": "a\n",
  "data/set.csv": "1,2\n",
  "work/app/index.js": "1\n",
  "work/app/.env": `PORT=1\nA_TOKEN=${SECRET}\n`,
  "work/app/config/secrets.json": json({ region: "eu", api_token: SECRET }),
  "work/app/secrets.json": Buffer.from(`\uFEFF${json({ region: "eu", api_token: SECRET })}`, "utf16le"),
  "work/app/credentials.json": Buffer.from(json({ api_token: SECRET }), "utf16le"),
  "work/app/deploy.pem": KEY,
  "work/app/conf/a.private": "private\n",
  "work/app/.claude/settings.json": "{}\n",
};

/** Stands in for Claude. It prints each file's bytes, and then tries to append to it. */
const PROBE = `const fs = require("fs");
const attempt = (action) => { try { return action(); } catch { return undefined; } };
const files = JSON.parse(fs.readFileSync(0));
const seen = files.map((file) => attempt(() => fs.readFileSync(file, "latin1")) ?? "");
for (const file of files) attempt(() => fs.appendFileSync(file, " "));
console.log(JSON.stringify(seen));`;

const CLAIMS = ["writable", "readable", "redacted", "hidden"];

/** The longest listed path above a file says what it is. What is not listed is hidden. */
function claimFor(sandbox, file) {
  const listed = CLAIMS.flatMap((claim) => sandbox[claim].map((path) => ({ path, claim })));
  const above = listed.filter(({ path }) => `${file}/`.startsWith(`${path}/`));
  return above.sort((a, b) => b.path.length - a.path.length)[0]?.claim ?? "hidden";
}

describe.each([
  ["the guard", "default", ["--guard"]],
  ["the sandbox", "sandboxed", ["-p", "sandboxed"]],
  ["a separate home under the guard", "isolated", ["-p", "isolated", "--guard"]],
])("%s", (_, profile, flags) => {
  it.each([
    ["no settings", ""],
    [
      "read, write and hide",
      'read = ["~/data", "~/.kube"]\nwrite = ["~/work"]\nhide = ["**/*.private", "~/.config/t*"]',
    ],
  ])("is as explain says, with %s", (_, settings) => {
    const world = makeWorld();
    for (const [name, content] of Object.entries(FILES)) world.write(name, content);
    world.config(`[profiles.${profile}.sandbox]\n${settings}\n`);
    const claude = world.write(".local/bin/claude", `#!${process.execPath}\n${PROBE}`, 0o755);
    const files = filesUnder(world.home).filter((file) => file !== claude);
    const before = files.map((file) => fs.readFileSync(file, "latin1"));
    const options = { cwd: `${world.home}/work/app`, input: JSON.stringify(files) };

    const { sandbox } = world.json(["explain", "--json", ...flags, "--", claude], options);
    const seen = world.json(["run", "-q", ...flags, "--", claude], options);

    function found(file, index) {
      if (seen[index] === "") return "hidden";
      if (seen[index] !== before[index]) return "redacted";
      return fs.readFileSync(file, "latin1") === before[index] ? "readable" : "writable";
    }
    const byName = (classify) =>
      Object.fromEntries(files.map((file, index) => [file.slice(world.home.length), classify(file, index)]));
    const actual = byName(found);
    expect(actual).toEqual(byName((file) => claimFor(sandbox, file)));
    expect(new Set(Object.values(actual))).toEqual(new Set(CLAIMS));
    const revealing = files.filter((_, index) => seen[index].replaceAll("\0", "").includes(SECRET));
    expect(revealing).toEqual(settings ? [`${world.home}/.kube/config`] : []);
    expect(actual["/work/app/conf/a.private"]).toBe(settings ? "hidden" : "writable");
  });

  it("covers a secret whose path is not UTF-8, and keeps it out of commits", () => {
    const world = makeWorld();
    const script = `git init -q; mkdir "$(printf 'B\\374ro')"; cd B*; echo a >a; echo A_TOKEN=${SECRET} >.env`;
    world.exec("sh", ["-c", script]);
    const inside = "cat B*/a B*/.env; git add -A; git ls-files";
    const { stdout } = world.envgate(["run", "-q", ...flags, "--", "sh", "-c", inside]);
    expect(stdout).toMatch(/^a\n(A_TOKEN=withheld-by-envgate\n)?"B\\374ro\/a"\n$/);
  });
});

it("gives a separate home only the passed keys of a .env", () => {
  const world = makeWorld();
  world.write("project/.env", 'A="it\'s #1"\nB=b\nC=c\n');
  world.config('[profiles.sandboxed]\npass = ["A", "B", "C*"]\ndrop = ["B"]');
  expect(world.envgate(["run", "-q", "-p", "sandboxed", "--", "grep", "=", ".env"]).stdout).toBe('A="it\'s #1"\n');
});
