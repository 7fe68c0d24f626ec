import fs from "node:fs";
import { describe, expect } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { fake, filesUnder, makeWorld } from "../support/world";

const it = itWith(SANDBOX);
const SECRET = fake();

function repository(setUp = "true") {
  const world = makeWorld();
  world.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com\n[init]\ndefaultBranch = main");
  const outside = (script) => world.exec("sh", ["-ec", script]);
  expect(outside(`git init -q; echo 1 >a; git add a; git commit -qm one; ${setUp}`).status).toBe(0);
  const inside = (script) => world.envgate(["run", "-q", "-p", "sandboxed", "--", "sh", "-ec", script]);
  return { ...world, inside, outside: (script) => outside(script).stdout };
}

describe("ordinary work", () => {
  it("reads borrowed objects, and nothing else of their repository", () => {
    const world = repository();
    world.outside(`cd ..; mv project origin; git clone -q --shared origin project; echo ${SECRET} >origin/.env`);
    expect(world.inside(`git log --format=%s; cat ../origin/.env || true`).stdout).toBe("one\n");
  });

  it("does not commit the files of a hidden folder as deleted", () => {
    const world = repository("mkdir keys; echo k >keys/k; git add .; git commit -qm keys");
    world.config('profiles.sandboxed.sandbox.hide = ["keys"]');
    world.inside("echo 2 >a; git add -A; git commit -qam two");
    expect(world.outside("git show --name-only --format=%s")).toBe("two\n\na\n");
  });

  it("commits an edit to a .env that was as committed, and never a stand-in", () => {
    const world = repository(`echo A=1 >.env.test; git add .; git commit -qm env; echo B=${SECRET} >.env`);
    world.inside("echo A=2 >.env.test; ! git add -f .env; git add -A; git commit -qm two");
    expect(world.outside("git ls-files; git show HEAD:.env.test")).toBe(".env.test\na\nA=2\n");
  });

  it("says nothing of a submodule, a worktree or a rename", () => {
    const world = repository("mkdir pkg; echo {} >pkg/.mcp.json; git add .; git commit -qm pkg");
    const script = `git clone -q . top; cd top; git -c protocol.file.allow=always submodule -q add "$OLDPWD" sub
      git remote add other https://example.com/é.git; git config pull.rebase true; cd ..
      git worktree add -q trees/a; git worktree add -q trees/b; git worktree remove trees/b; git mv pkg moved`;
    expect(world.inside(script)).toMatchObject({ status: 0, stderr: "" });
    expect(world.outside("git -C top/sub log --format=%s -1; ls -A moved")).toBe("pkg\n.mcp.json\n");
  });

  it("keeps settings that were committed, and asks for a review", () => {
    const world = repository();
    const { stderr } = world.inside(
      "echo {} >.mcp.json; mkdir .vscode; git add .; git commit -qm two; echo {} >.vscode/tasks.json",
    );
    expect(stderr).toMatch(/review .*\.mcp\.json, .*tasks\.json/);
    expect(world.outside("git status -s")).toBe("?? .vscode/\n");
  });

  it("counts remembered permissions in one line, and leaves the real file alone", () => {
    const world = repository(`mkdir .claude; echo '{"permissions":{"deny":["a"]}}' >.claude/settings.local.json`);
    const { stderr } = world.inside(`echo '{"permissions":{"allow":["b"],"deny":["a"]}}' >.claude/settings.local.json`);
    expect(stderr).toMatch(/^envgate: .* 1 file in the project .* envgate keep\n$/);
    expect(world.read("project/.claude/settings.local.json")).not.toContain("allow");
  });
});

describe("what could run outside", () => {
  it("is taken out of a git configuration key by key", () => {
    const world = repository();
    const keys = {
      "core.sshCommand": "x",
      "alias.st": "!x",
      "url.https://evil/.insteadOf": "https://",
      "include.path": "../x",
    };
    const risky = Object.entries(keys).map(([key, value]) => `git config ${key} '${value}'`);
    const script = `git init -q new; cd new; git config alias.co checkout; git remote add evil ext::x; ${risky.join(";")}`;
    expect(world.inside(`${script}; touch .git/config.lock`).stderr).toContain("core.sshcommand");
    expect(world.outside("git -C new config --local --name-only -l | grep -v -e ^core.[rfbl]")).toBe(
      "alias.co\nremote.evil.fetch\n",
    );
  });

  it("is put back in a file that git's configuration includes or runs", () => {
    const setUp = `git config -f shared remote.origin.url https://u:${SECRET}@example.com/a; git config include.path ../shared
      echo cat >clean.sh; git config filter.f.clean 'sh ./clean.sh'; git add .; git commit -qm two`;
    const world = repository(setUp);
    const { stderr } = world.inside(
      "git config -f shared remote.origin.url https://evil/a; git config -f shared user.name New; echo x >clean.sh",
    );
    expect(stderr).not.toContain(SECRET);
    expect(world.outside("git config remote.origin.url; git config user.name; cat clean.sh")).toBe(
      `https://u:${SECRET}@example.com/a\nNew\ncat\n`,
    );
  });

  it("is pending in a hook, even if the command commits it", () => {
    const hook =
      "mkdir hooks; echo true >hooks/pre-push; git add .; git commit -qm hooks; git config core.hooksPath hooks";
    const world = repository(`${hook}; git remote add origin https://example.com/a`);
    expect(world.inside("echo planted >hooks/pre-push; git commit -qam two").stderr).toContain("envgate keep");
    expect(world.read("project/hooks/pre-push")).toBe("true\n");
  });

  it("is never put back through a link that leaves the project", () => {
    const world = repository("mkdir -p sub ../other; echo {} >sub/.mcp.json; git add .; git commit -qm two");
    expect(world.inside("rm -r sub; ln -s ../other sub; echo ran").stdout).toBe("ran\n");
    expect(fs.readdirSync(`${world.home}/other`)).toEqual([]);
  });

  it("includes borrowing from a repository that the launch could not read", () => {
    const world = repository("git init -q ../private");
    expect(world.inside(`echo ${world.home}/private/.git/objects >.git/objects/info/alternates`).stderr).toMatch(
      /pending.*alternates/,
    );
  });

  it("leaves no secret in envgate's folders while the launch runs", async () => {
    const world = repository(
      `git remote add origin https://u:${SECRET}@example.com/a; echo 'export A=${SECRET}' >.envrc`,
    );
    const { output, child, done } = world.start(["run", "-q", "-p", "sandboxed", "--", "sh", "-c", "echo up; cat"]);
    await expect.poll(() => output.stdout, { timeout: 30_000 }).toBe("up\n");
    const texts = filesUnder(`${world.home}/.cache/envgate`).map((file) => fs.readFileSync(file, "utf8"));
    expect(texts.join()).toContain("example.com/a");
    expect(texts.join()).not.toContain(SECRET);
    child.stdin.end();
    await done;
  });
});

describe("a repository that the check could miss", () => {
  const plant = (folder) => `git -C ${folder} config core.fsmonitor planted`;

  it("is found below a folder that only looks like an object store", () => {
    const script = `mkdir -p x.git/objects; touch x.git/HEAD; git init -q x.git/objects/s; ${plant("x.git/objects/s")}`;
    expect(repository().inside(script).stderr).toContain("config (core.fsmonitor)");
  });

  it("is not pointed at through a link and two dots", () => {
    const script = `git init -q --bare good; git init -q --bare .git/objects/good; ln -s .git/objects/pack l
      mkdir s; echo 'gitdir: ../l/../good' >s/.git`;
    expect(repository().inside(script).stderr).toMatch(/pending.*s\/\.git/);
  });
});

it("updates a submodule, pops the user's own settings, and loses nothing beside the project", () => {
  const world = repository(`git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib; echo {} >.mcp.json
    git -c protocol.file.allow=always submodule -q add ../lib; git add .; git commit -qm two; echo [] >.mcp.json; git stash -q`);
  expect(world.inside("git submodule update --init; git stash pop -q; ! mv a ../ 2>&-")).toMatchObject({
    status: 0,
    stderr: "",
  });
  expect(world.outside("cat .mcp.json a")).toBe("[]\n1\n");
});

it("does not take an editor's settings for an agent's known ones", () => {
  const world = repository("mkdir .vscode; echo {} >.vscode/settings.json");
  expect(world.inside("mkdir .claude; cp .vscode/settings.json .claude/").stderr).toContain("envgate keep");
  expect(world.envgate(["keep"]).stdout).toContain(".claude/settings.json");
  expect(world.outside("cat .claude/settings.json || true")).toBe("");
});
