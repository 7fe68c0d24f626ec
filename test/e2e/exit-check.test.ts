import fs from "node:fs";
import { describe, expect } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { fake, filesUnder, makeWorld } from "../support/world";

const it = itWith(SANDBOX);
const SECRET = fake();
const RUN = ["run", "-q", "-p", "sandboxed", "--", "sh", "-ec"];

function repository(setUp = "true") {
  const world = makeWorld();
  world.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com\n[init]\ndefaultBranch = main");
  const outside = (script) => world.exec("sh", ["-ec", script]);
  expect(outside(`git init -q; echo 1 >a; git add a; git commit -qm one; ${setUp}`).status).toBe(0);
  function inside(script) {
    const { status, stderr } = world.envgate([...RUN, script]);
    expect(status, stderr).toBe(0);
    return stderr;
  }
  return { ...world, inside, outside: (script) => outside(script).stdout };
}

const trackedHook = (folder) => `mkdir -p ${folder}; echo true >${folder}/pre-push; git add .; git commit -qm hooks
  git config core.hooksPath ${folder}; git remote add origin https://example.com/a`;

describe("the user's files", () => {
  it.each([
    ["mkdir .claude; ln -s ../src .claude/hooks", ".claude/hooks"],
    ["ln -s src/draft .mcp.json", ".mcp.json"],
    ["ln -s . .opencode", ".opencode"],
  ])("stay when a new link leads to them: %s", (script, link) => {
    const world = repository("mkdir src; echo mine >src/draft");
    expect(world.inside(script)).toMatch(new RegExp(`pending.*${link}`));
    expect(world.outside("cat src/draft; git log --format=%s; find . -type l")).toBe("mine\none\n");
  });

  it("stay in a repository whose .git is a link", () => {
    const world = repository("mv .git .store; ln -s .store .git; echo .store >.gitignore");
    expect(world.inside("echo 2 >a; git commit -qam two")).toBe("");
    expect(world.outside("git log --format=%s")).toBe("two\none\n");
  });

  it("stay in a clone that takes a worktree's place", () => {
    const world = repository("git worktree add -q other");
    expect(world.inside("rm -r other; git clone -q . other")).toBe("");
    expect(world.outside("git -C other rev-parse --git-dir")).toBe(".git\n");
  });

  it.each([".", "''"])("are not taken for hooks when core.hooksPath is %s", (folder) => {
    const world = repository(`git config core.hooksPath ${folder}`);
    const stderr = world.inside("echo 2 >a; echo 3 >b; echo planted >pre-commit");
    expect(world.outside("cat a b")).toBe("2\n3\n");
    expect(/pending.*pre-commit/.test(stderr)).toBe(folder === ".");
  });

  it("are not taken for scripts because an alias names them", () => {
    const world = repository("echo 1 >notes.md; git config --global alias.notes-of '!cat a notes.md'");
    expect(world.inside("echo 2 >a; echo 3 >notes.md")).toContain("review");
    expect(world.outside("cat a notes.md")).toBe("2\n3\n");
  });
});

describe("a planted program", () => {
  it("is found behind a link that replaces a folder above the hooks", () => {
    const world = repository(trackedHook("tools/hooks"));
    world.inside("mv tools moved; ln -s moved tools; echo planted >moved/hooks/pre-push");
    expect(world.read("project/tools/hooks/pre-push")).toBe("true\n");
  });

  it("is not followed out of the project once its link is pending", () => {
    const world = repository(`mkdir ../other; ${trackedHook("tools/hooks")}`);
    expect(world.inside(`mv tools gone; ln -s ${world.home}/other tools`)).toMatch(/pending.*tools/);
    expect(world.outside("ls -A ../other; cat tools/hooks/pre-push")).toBe("true\n");
  });

  it("cannot pass for an earlier version through a graft", () => {
    const world = repository(trackedHook("hooks"));
    world.inside(`tip=$(git rev-parse HEAD); git checkout -q --orphan new; echo planted >hooks/pre-push
      git commit -qam two; echo $tip $(git rev-parse HEAD) >.git/info/grafts`);
    expect(world.read("project/hooks/pre-push")).toBe("true\n");
  });

  it("is found where a setting names a script that was missing", () => {
    const world = repository("git config diff.external ./show-diff");
    expect(world.inside("echo planted >show-diff")).toMatch(/pending.*show-diff/);
  });

  it("is taken out of an alias or a tool's name, however it is spelled", () => {
    const world = repository();
    world.write(
      "project/settings",
      `[alias]
      a = rebase --exe=x
      b = rebase -ix x
      c = config core.pager x
      d = log --output=../x
      e = filter-branch --tree-filter x
      f = log --out''put=../x
      kept = log --oneline -5
      short = pull
      [merge]
      tool = ../../x
      [diff]
      tool = vimdiff
      [core]
      worktree = ../../.git/hooks\n`,
    );
    world.inside("git init -q new; cat settings >>new/.git/config");
    expect(world.outside("git config -f new/.git/config --name-only -l | grep -v ^core.[rfbl]")).toBe(
      "alias.kept\nalias.short\ndiff.tool\n",
    );
  });
});

describe("a secret", () => {
  it("in a git key is in no argument", () => {
    const world = repository();
    world.script("git", `echo "$*" >>${world.root}/arguments || true; exec /usr/bin/env PATH=\${PATH#*:} git "$@"`);
    world.write("project/settings", `[url "https://u:${SECRET}@example.com/"]\ninsteadOf = x:\n[user]\nname = New\n`);
    expect(world.inside("git init -q new; cat settings >>new/.git/config")).toContain("config (url.");
    expect(world.read("../arguments")).toContain("--no-includes");
    expect(world.read("../arguments")).not.toContain(SECRET);
    expect(world.outside("git -C new config --local --get-regexp '^u'")).toBe("user.name New\n");
  });

  it.each([
    [".git/config", `[http]\nextraheader = AUTHORIZATION: basic ${SECRET}\n`, SECRET],
    [".mcp.json", `{"mcpServers":{"a":{"args":["--api-key","${SECRET}"]}}}`, SECRET],
    [".cursor/mcp.json", '{"mcpServers":{"a":{"args":["plain words"]}}}', "plain words"],
  ])("in %s is not in the manifest", async (file, text, secret) => {
    const world = repository();
    world.config('profiles.sandboxed.sandbox.hide = [".cursor"]');
    world.write(`project/${file}`, text);
    const { output, child, done } = world.start([...RUN, "echo up; cat"]);
    await expect.poll(() => output.stdout, { timeout: 30_000 }).toBe("up\n");
    const texts = filesUnder(`${world.home}/.cache/envgate`).map((path) => fs.readFileSync(path, "utf8"));
    child.stdin.end();
    await done;
    expect(texts.join()).toContain("startedAt");
    expect(texts.join().includes(secret)).toBe(false);
  });
});
