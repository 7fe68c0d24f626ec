import fs from "node:fs";
import { describe, expect, vi } from "vitest";
import { EXTRAS, itWith, ROOT_USER, SANDBOX } from "../support/extras";
import { fake, filesUnder, makeWorld, ROOT } from "../support/world";

const it = itWith(SANDBOX);
const SECRET = fake("Zq");
const OTHERS = fake("other");
const WAIT = { timeout: 20_000 };
const SEARCH = `grep -Rls -e ${SECRET} -e ${OTHERS} ~ /run/envgate-agent; echo searched`;
const SIGN_IN = { claude: ".claude/.credentials.json", codex: ".codex/auth.json" };

const json = JSON.stringify;
const login = (accessToken) => json({ claudeAiOauth: { accessToken } });
const slug = (path) => path.replace(/[^a-zA-Z0-9]/g, "-");

function user(agent, variables = {}) {
  const world = makeWorld(variables);
  world.script(agent, 'for last; do :; done; exec sh -c "$last"');
  const command = (script, flags = []) => ["run", "-q", "--guard", ...flags, "--", agent, script];
  if (SIGN_IN[agent]) world.write(SIGN_IN[agent], json({ refresh: "first" }), 0o600);
  return {
    ...world,
    inside: (script, { flags, ...options } = {}) => world.envgate(command(script, flags), options),
    has: (file) => fs.existsSync(`${world.home}/${file}`),
    /** Runs `first`, waits until `resume` is called, and runs `second`. */
    async paused(first, second = "") {
      const run = world.start(command(`${first}; echo ready; read go; ${second}`));
      await vi.waitFor(() => expect(run.output.stdout, run.output.stderr).toContain("ready"), WAIT);
      const resume = () => {
        run.child.stdin.end("\n");
        return run.done;
      };
      return { ...run, resume };
    },
    /** Saves as editors and agents do. */
    replace: (file, text) => fs.renameSync(world.write(`${file}.draft`, text), `${world.home}/${file}`),
  };
}

describe("Claude", () => {
  it("sees its own set-up and this project's records, and no other project or token", () => {
    const world = user("claude");
    const history = [world.project, "/other"].map((project, index) =>
      json({ project, display: ["own", OTHERS][index] }),
    );
    const server = { command: "tracker", env: { API_TOKEN: SECRET } };
    const files = {
      ".claude/CLAUDE.md": "instructions",
      ".claude/skills/a/SKILL.md": "skill",
      ".claude/settings.json": json({ model: "opus", env: { GH_TOKEN: SECRET, PLAIN: "1" } }),
      ".claude.json": json({ mcpServers: { server }, projects: { "/other": { lastPrompt: OTHERS } } }),
      [`.claude/projects/${slug(world.project)}/memory/MEMORY.md`]: "memory",
      [`.claude/projects/${slug(world.project)}-two/a.jsonl`]: OTHERS,
      ".claude/history.jsonl": `${history.join("\n")}\n`,
      ".claude/file-history/a/b": OTHERS,
      ".claude/shell-snapshots/a.sh": OTHERS,
      ".claude/backups/.claude.json.backup.1": OTHERS,
      ".codex/auth.json": SECRET,
    };
    for (const [file, text] of Object.entries(files)) world.write(file, text);
    const shown =
      "CLAUDE.md skills/a/* projects/*/memory/* .credentials.json history.jsonl settings.json ../.claude.json";
    const { stdout, stderr } = world.inside(`${SEARCH}; cd ~/.claude; cat ${shown}`);
    expect(stderr).toBe("");
    expect(stdout).toMatch(/^searched\ninstructionsskillmemory.*"first".*"own".*"opus".*"PLAIN".*"tracker"/s);
    expect(stdout).not.toContain("GH_TOKEN");
  });

  it("sees skills and settings that are links into a hidden folder", () => {
    const world = user("claude");
    world.write("dotfiles/skill/SKILL.md", "skill");
    world.write("dotfiles/settings.json", json({ model: "opus", env: { GH_TOKEN: SECRET } }));
    world.write("dotfiles/notes", OTHERS);
    fs.mkdirSync(`${world.home}/.claude/skills`);
    fs.symlinkSync("../../dotfiles/skill", `${world.home}/.claude/skills/a`);
    fs.symlinkSync("../dotfiles/settings.json", `${world.home}/.claude/settings.json`);
    const { stdout, stderr } = world.inside(`${SEARCH}; cd ~/.claude; cat skills/a/SKILL.md settings.json`);
    expect(stdout).toMatch(/^searched\nskill.*"opus"/s);
    expect(stderr).toBe("");
  });

  it("does not see settings that are a link to a hidden file", () => {
    const world = user("claude");
    fs.symlinkSync(
      world.write("dotfiles/settings.json", json({ model: "opus" })),
      `${world.home}/.claude/settings.json`,
    );
    world.config('profiles.default.sandbox.hide = ["~/.claude/settings.json"]');
    expect(world.inside("cat ~/.claude/settings.json; echo ran").stdout).toBe("ran\n");
  });

  it("saves this project's conversations and prompts, and no change of settings", () => {
    const world = user("claude");
    world.write(".claude/settings.json", "{}");
    const folder = `.claude/projects/${slug(world.project)}`;
    const worktree = `${folder}--claude-worktrees-a`;
    const { stderr } = world.inside(`cd; mkdir -p ${worktree} .claude/projects/other .claude/skills/a
      for f in ${folder}/a ${worktree}/a .claude/projects/other/a .claude/skills/a/SKILL.md; do echo new > $f; done
      echo '${json({ project: world.project })}\n${json({ project: "/other" })}' >> .claude/history.jsonl
      echo '{"hooks":{"Stop":[1]}}' > draft; mv draft .claude/settings.json`);
    expect([world.read(`${folder}/a`), world.read(`${worktree}/a`)]).toEqual(["new\n", "new\n"]);
    expect(world.read(".claude/history.jsonl")).toBe(`${json({ project: world.project })}\n`);
    expect([world.has(".claude/projects/other"), world.has(".claude/skills/a")]).toEqual([false, false]);
    expect(world.read(".claude/settings.json")).toBe("{}");
    expect(stderr).toBe("envgate: claude changed 2 files outside the project. To keep them: envgate keep\n");
  });

  it("writes harmless keys back, and its trust is pending until the user keeps it", () => {
    const world = user("claude");
    world.write(".claude.json", json({ theme: "dark", projects: { "/other": { a: 1 } } }));
    const projects = { [world.project]: { hasTrustDialogAccepted: true } };
    expect(world.inside(`echo '${json({ theme: "light", projects })}' > ~/.claude.json`).stderr).toContain("1 file");
    expect(JSON.parse(world.read(".claude.json"))).toEqual({ theme: "light", projects: { "/other": { a: 1 } } });
    expect(JSON.parse(world.inside("cat ~/.claude.json").stdout).projects).toEqual(projects);
    expect(world.envgate(["keep", "--all"]).status).toBe(0);
    expect(JSON.parse(world.read(".claude.json")).projects).toEqual({ "/other": { a: 1 }, ...projects });
  });

  it("gets its counters again, which are not pending", () => {
    const world = user("claude");
    const projects = { [world.project]: { hasTrustDialogAccepted: false, mcpServers: {}, allowedTools: [] } };
    expect(world.inside(`echo '${json({ numStartups: 2, projects })}' > ~/.claude.json`).stderr).toBe("");
    expect(JSON.parse(world.inside("cat ~/.claude.json").stdout).numStartups).toBe(2);
    world.write(".claude.json", json({ numStartups: 7 }));
    expect(JSON.parse(world.inside("cat ~/.claude.json").stdout).numStartups).toBe(7);
  });

  it("keeps a key in its settings, unless that would override the broker's placeholder, which it approves", () => {
    const world = user("claude");
    world.write(".claude/settings.json", json({ env: { ANTHROPIC_API_KEY: SECRET } }));
    expect(world.inside("cat ~/.claude/settings.json").stdout).toContain(SECRET);
    const script =
      'cat ~/.claude/settings.json; grep -c -e "$(printf %s "$ANTHROPIC_API_KEY" | tail -c 20)" ~/.claude.json';
    const { stdout } = world.inside(script, {
      flags: ["--agent-key", "broker"],
      env: { ANTHROPIC_API_KEY: fake("sk-ant-") },
    });
    expect(stdout).toMatch(/^\{\s*"env": \{\}\s*\}\n1\n$/);
  });

  it.for(["work/claude", ".claude-work", "../elsewhere"])("honours CLAUDE_CONFIG_DIR at %s", (place) => {
    const world = user("claude");
    const signIn = world.write(`${place}/.credentials.json`, "moved");
    const folder = signIn.replace("/.credentials.json", "");
    world.write(`${place}/.claude.json`, json({ theme: "dark", projects: { "/other": { a: OTHERS } } }));
    const script = `cd $CLAUDE_CONFIG_DIR; cat .credentials.json .claude.json ~/.claude/.credentials.json; cd projects/*; echo new > a`;
    const { stdout } = world.inside(script, { env: { CLAUDE_CONFIG_DIR: folder } });
    expect(stdout).toMatch(/^moved\{\s*"theme": "dark",\s*"projects": \{\}\s*\}\n$/);
    expect(world.read(`${folder}/projects/${slug(world.project)}/a`)).toBe("new\n");
  });
});

describe("a sign-in", () => {
  const saveAs = (file, text) =>
    `real=$(readlink -f ~/${file}); printf %s '${text}' > "$real.draft"; mv "$real.draft" "$real"`;
  const untilRead = (file, text) => `until grep -qs ${text} ~/${file}; do sleep .05; done; cat ~/${file}`;

  it.for(["claude", "codex"])("of %s that is refreshed on one side reaches the other at once", async (agent) => {
    const world = user(agent);
    const file = SIGN_IN[agent];
    const run = await world.paused(saveAs(file, login("second")), untilRead(file, "third"));
    await vi.waitFor(() => expect(world.read(file)).toBe(login("second")), WAIT);
    world.replace(file, login("third"));
    expect(await run.resume()).toMatchObject({ stdout: `ready\n${login("third")}`, stderr: "" });
    expect(world.read(file)).toBe(login("third"));
  });

  it("that replaces the link is shared in both directions too", async () => {
    const world = user("claude");
    const save = `printf %s '${login("second")}' > ~/.claude/draft; mv ~/.claude/draft ~/${SIGN_IN.claude}`;
    const run = await world.paused(save, untilRead(SIGN_IN.claude, "third"));
    await vi.waitFor(() => expect(world.read(SIGN_IN.claude)).toBe(login("second")), WAIT);
    world.replace(SIGN_IN.claude, login("third"));
    expect((await run.resume()).stderr).toBe("");
    expect(world.read(SIGN_IN.claude)).toBe(login("third"));
  });

  it("from outside reaches a launch that began signed out, and so does a logout", async () => {
    const world = user("codex");
    fs.rmSync(`${world.home}/${SIGN_IN.codex}`);
    const untilGone = `while [ -e ~/${SIGN_IN.codex} ]; do sleep .05; done`;
    const run = await world.paused("true", `${untilRead(SIGN_IN.codex, "outside")}; ${untilGone}`);
    world.replace(SIGN_IN.codex, login("outside"));
    const done = run.resume();
    await vi.waitFor(() => expect(run.output.stdout).toContain("outside"), WAIT);
    fs.rmSync(`${world.home}/${SIGN_IN.codex}`);
    expect([(await done).stderr, world.has(SIGN_IN.codex)]).toEqual(["", false]);
  });

  it.for([
    ["inside", undefined],
    ["outside", "changed outside meanwhile"],
  ])("that envgate had no time to copy before kill -9 ends as the one from %s", async ([winner, message]) => {
    const world = user("claude");
    const run = await world.paused("true", `${saveAs(SIGN_IN.claude, login("inside"))}; touch saved; sleep 60`);
    run.child.kill("SIGSTOP");
    const done = run.resume();
    await vi.waitFor(() => expect(fs.existsSync(`${world.project}/saved`)).toBe(true), WAIT);
    if (message) world.replace(SIGN_IN.claude, login("outside"));
    run.child.kill("SIGKILL");
    expect((await done).stderr).toContain(message ?? "");
    expect(world.read(SIGN_IN.claude)).toBe(login(winner));
  });

  it("is refreshed under Claude's lock, whichever side takes it", async () => {
    const world = user("claude");
    const [inside, outside] = ["$CLAUDE_SECURESTORAGE_CONFIG_DIR", ".claude"].map((it) => `${it}/.oauth_refresh.lock`);
    const refresh = `${saveAs(SIGN_IN.claude, login("second"))}; rmdir ${inside}`;
    const wait = `until [ -e ${inside} ]; do sleep .05; done; echo locked; while [ -e ${inside} ]; do sleep .05; done`;
    const run = await world.paused(`mkdir ${inside}`, `${refresh}; ${wait}; cat ~/${SIGN_IN.claude}`);
    await vi.waitFor(() => expect(world.has(outside)).toBe(true), WAIT);
    const done = run.resume();
    await vi.waitFor(() => fs.mkdirSync(`${world.home}/${outside}`), WAIT);
    expect(world.read(SIGN_IN.claude)).toBe(login("second"));
    await vi.waitFor(() => expect(run.output.stdout).toContain("locked"), WAIT);
    world.replace(SIGN_IN.claude, login("third"));
    fs.rmdirSync(`${world.home}/${outside}`);
    expect((await done).stdout).toContain(login("third"));
  });

  it.for([
    ["junk", "not a valid sign-in"],
    ['{"mcpOAuth":{}}', "would sign you out"],
    [login(""), "would sign you out"],
  ])("is not replaced by %s", ([text, reason]) => {
    const world = user("claude");
    world.write(SIGN_IN.claude, login("first"));
    expect(world.inside(`cd; rm ${SIGN_IN.claude}; echo '${text}' > ${SIGN_IN.claude}`).stderr).toContain(reason);
    expect(world.read(SIGN_IN.claude)).toBe(login("first"));
  });

  it.for([...Object.entries(SIGN_IN), ["gemini", ".gemini/oauth_creds.json"]])(
    "of %s can be hidden",
    ([agent, file]) => {
      const world = user(agent);
      world.write(file, json({ a: SECRET }));
      world.config(`profiles.default.sandbox.hide = ["~/${file}"]`);
      expect(world.inside(`${SEARCH}; echo '{"a":1}' > ~/${file} && echo wrote`).stdout).toBe("searched\nwrote\n");
      expect(world.read(file)).toBe(json({ a: SECRET }));
    },
  );

  it("is saved after a first login, but a link in its place is not followed", () => {
    const world = user("gemini");
    world.write(".aws/credentials", SECRET);
    expect(world.inside("ln -sf ~/.aws/credentials ~/.gemini/oauth_creds.json").status).toBe(0);
    expect(world.has(".gemini/oauth_creds.json")).toBe(false);
    world.inside(`echo '{"access_token":"new"}' > ~/.gemini/oauth_creds.json`);
    expect(world.read(".gemini/oauth_creds.json")).toBe('{"access_token":"new"}\n');
  });

  it("is kept for an agent with no recipe, whose settings become pending", () => {
    const world = user("hermes");
    for (const file of ["auth.json", "config.yaml"]) world.write(`.hermes/${file}`, "old\n");
    world.write(".hermes/sessions/a", OTHERS);
    const { stdout } = world.inside(
      `${SEARCH}; cd ~/.hermes; for f in auth.json config.yaml; do cat $f; echo new > $f; done`,
    );
    expect(stdout).toBe("searched\nold\nold\n");
    expect([world.read(".hermes/auth.json"), world.read(".hermes/config.yaml")]).toEqual(["new\n", "old\n"]);
    expect(world.inside("cat ~/.hermes/config.yaml").stdout).toBe("new\n");
  });
});

describe("among the saved conversations", () => {
  const FOLDERS = {
    claude: (world) => `.claude/projects/${slug(world.project)}`,
    codex: () => ".codex/thread-writer-locks",
    gemini: () => ".gemini/tmp/project",
    qwen: (world) => `.qwen/projects/${slug(world.project)}`,
  };
  const cases = [...Object.keys(FOLDERS).map((agent) => [agent, "exit"]), ["claude", "kill"]];

  it.for(cases)("of %s, new links and pipes are taken out at %s", async ([agent, end]) => {
    const world = user(agent);
    const folder = `${world.home}/${FOLDERS[agent](world)}`;
    world.write(`${folder}/memory/note`, "note");
    for (const name of ["own", "changed"]) fs.symlinkSync("memory/note", `${folder}/${name}`);
    const run = await world.paused(`cd ${folder}; ln -s ~/.aws/credentials memory/MEMORY.md; ln -s ~/.bashrc s.jsonl
      ln -sf ~/.bashrc changed; mkfifo pipe`);
    if (end === "kill") run.child.kill("SIGKILL");
    const { stderr } = await (end === "kill" ? run.done : run.resume());
    const left = fs.readdirSync(folder, { recursive: true }).filter((name) => name !== ".project_root");
    expect(left.sort()).toEqual(["memory", "memory/note", "own"]);
    expect(stderr).toMatch(/changed 3 files.*envgate keep/);
  });
});

describe("the agent's real folder", () => {
  it("takes nothing that is written beside the sign-in", () => {
    const world = user("claude");
    const { stdout } = world.inside(`cd $CLAUDE_SECURESTORAGE_CONFIG_DIR; ls -A; ln -s ~/.bashrc history.jsonl
      for f in settings.json CLAUDE.md .env; do echo planted > $f; done`);
    expect(stdout).toBe(".credentials.json\n");
    expect(filesUnder(`${world.home}/.claude`)).toEqual([`${world.home}/${SIGN_IN.claude}`]);
  });

  it("keeps what the user changes there during a launch", async () => {
    const world = user("claude");
    world.write(".claude/settings.json", "{}");
    const run = await world.paused("true");
    const files = { "settings.json": '{"hooks":{"Stop":[1]}}', "status.sh": "date", "skills/a/SKILL.md": "skill" };
    for (const [name, text] of Object.entries(files)) world.replace(`.claude/${name}`, text);
    expect((await run.resume()).stderr).toBe("");
    for (const [name, text] of Object.entries(files)) expect(world.read(`.claude/${name}`)).toBe(text);
  });

  it("may hold 3,000 loose files", () => {
    const world = user("claude");
    for (let count = 0; count < 3000; count++) world.write(`.claude/note-${count}.txt`, "note");
    expect(world.inside("ls ~/.claude | grep -c note")).toMatchObject({ stdout: "3000\n", stderr: "" });
  });
});

describe("Codex", () => {
  const rollout = (digit) =>
    `.codex/sessions/2026/01/02/rollout-a-${"00000000-0000-0000-0000-000000000000".replaceAll("0", digit)}.jsonl`;
  const start = (cwd) => `${json({ type: "session_meta", payload: { cwd } })}\n`;

  it("sees only this project's conversations, and what it adds is saved even after kill -9", async () => {
    const world = user("codex");
    world.write(rollout("1"), start(world.project));
    world.write(rollout("2"), start(`${world.project}-two`) + OTHERS);
    for (const file of ["state_5.sqlite", "memories/a.md", "shell_snapshots/a.sh"])
      world.write(`.codex/${file}`, OTHERS);
    world.write(".codex/config.toml", `[mcp_servers.a.env]\nAPI_TOKEN = "${SECRET}"\n[projects."/${OTHERS}"]\na = 1\n`);
    const run = await world.paused(`${SEARCH}; cd; echo more >> ${rollout("1")}
      echo '${start(world.project)}' > ${rollout("3")}; echo '${start("/other")}' > ${rollout("4")}`);
    expect(run.output.stdout).toBe("searched\nready\n");
    expect(world.read(rollout("1"))).toContain("more");
    run.child.kill("SIGKILL");
    await run.done;
    expect([world.has(rollout("3")), world.has(rollout("4"))]).toEqual([true, false]);

    fs.rmSync(`${world.home}/${rollout("1")}`);
    expect(world.inside(`cd; ls ${rollout("1")} ${rollout("3")}`).stdout).toBe(`${rollout("3")}\n`);
    expect(world.has(rollout("1"))).toBe(false);
  });

  it.for([".codex/sessions", ".codex/sessions/2026/01", rollout("1")])("does not see %s if it is hidden", (path) => {
    const world = user("codex");
    world.write(rollout("1"), start(world.project) + OTHERS);
    expect(world.inside(SEARCH).stdout).toContain(rollout("1"));
    world.config(`profiles.default.sandbox.hide = ["~/${path}"]`);
    expect(world.inside(SEARCH).stdout).toBe("searched\n");
  });

  it.for(["work/codex", ".codex-work", "../elsewhere"])("honours CODEX_HOME at %s", (place) => {
    const world = user("codex");
    const folder = world.write(`${place}/auth.json`, "moved\n").replace("/auth.json", "");
    const moved = (digit) => rollout(digit).replace(".codex", folder);
    world.write(SIGN_IN.codex, SECRET);
    world.write(moved("1"), start(world.project));
    world.write(moved("2"), start("/other") + OTHERS);
    const script = `${SEARCH}; cd $CODEX_HOME; grep -Rls ${OTHERS} .; cat auth.json; echo new > auth.json
      echo more >> ${moved("1")}; echo '${start(world.project)}' > ${moved("3")}`;
    expect(world.inside(script, { env: { CODEX_HOME: folder } }).stdout).toBe("searched\nmoved\n");
    expect(world.read(`${folder}/auth.json`)).toBe("new\n");
    expect(world.read(moved("1"))).toContain("more");
    expect(world.read(moved("3"))).toContain(world.project);
  });

  it("can save its settings by rename, and its trust lasts until the user answers outside", () => {
    const world = user("codex");
    const trust = (level) => `[projects."${world.project}"]\ntrust_level = "${level}"\n`;
    const saved = world.inside(`cd ~/.codex; echo '${trust("trusted")}' > draft && mv draft config.toml`);
    expect(saved).toMatchObject({ status: 0, stderr: expect.stringContaining("envgate keep") });
    expect(world.has(".codex/config.toml")).toBe(false);
    expect(world.inside("cat ~/.codex/config.toml").stdout).toContain('"trusted"');
    world.write(".codex/config.toml", trust("untrusted"));
    expect(world.inside("cat ~/.codex/config.toml").stdout).toContain('"untrusted"');
  });

  it("gets its own .env without what would override the launch", () => {
    const world = user("codex", { OPENAI_API_KEY: fake("sk-") });
    world.write(".codex/.env", `OPENAI_API_KEY=${SECRET}\nGH_TOKEN=${SECRET}\nPLAIN=1\n`);
    expect(world.inside("cat ~/.codex/.env").stdout).toBe("PLAIN=1\n");
  });
});

const OLD_BUBBLEWRAP = `${EXTRAS}/old-bubblewrap/usr/bin`;
const itAsOrdinaryUser = itWith(SANDBOX, ROOT_USER, "setpriv", `${OLD_BUBBLEWRAP}/bwrap`);

for (const agent of ["claude", "codex"]) {
  itAsOrdinaryUser(`${agent}'s mounts work for an ordinary user with bubblewrap 0.8`, () => {
    const world = user(agent);
    const folder = agent === "claude" ? `.claude/projects/${slug(world.project)}` : ".codex/thread-writer-locks";
    world.write(`.${agent}/history.jsonl`, OTHERS);
    for (const entry of ["bin", "dist"])
      fs.cpSync(`${ROOT}/${entry}`, `${world.root}/envgate/${entry}`, { recursive: true });
    fs.copyFileSync(process.execPath, `${world.bin}/node`);
    world.exec("chown", ["-R", "1000:1000", world.root]);
    const account = ["--reuid", "1000", "--regid", "1000", "--clear-groups"];
    const launch = ["node", `${world.root}/envgate/bin/envgate.js`, "run", "-q", "--guard", "--", agent];
    const script = `${SEARCH}; bwrap --version; id -u; cd; echo second > ${SIGN_IN[agent]}
      cd ${folder}; echo new > a; mkdir locked; ln -s ~/.bashrc locked/link; chmod 100 locked`;
    const { stdout, stderr } = world.exec("setpriv", [...account, ...launch, script], {
      env: { PATH: `${OLD_BUBBLEWRAP}:${world.env.PATH}` },
    });
    expect(stdout, stderr).toBe("searched\nbubblewrap 0.8.0\n1000\n");
    expect([world.read(SIGN_IN[agent]), world.read(`${folder}/a`)]).toEqual(["second\n", "new\n"]);
    expect(fs.readdirSync(`${world.home}/${folder}/locked`)).toEqual([]);
  });
}
