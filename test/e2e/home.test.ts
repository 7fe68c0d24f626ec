import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, vi } from "vitest";
import { EXTRAS_PATH, itWith } from "../support/extras";
import { fake, filesUnder, makeWorld } from "../support/world";

const ISOLATED = ["-p", "isolated"];
const PERSISTENT = [...ISOLATED, "--home", "persistent"];
const shell = (world, script, flags = ISOLATED) => world.envgate(["run", ...flags, "--", "sh", "-c", script]);
const launches = (world) => fs.readdirSync(path.join(world.home, ".cache/envgate/launches"));

it("points every home variable at a private folder that exists, and removes it", () => {
  const world = makeWorld({
    CODEX_HOME: "/real",
    XDG_RUNTIME_DIR: "/real",
    CARGO_HOME: "/real",
    DBUS_SESSION_BUS_ADDRESS: "/real",
  });
  const env = world.childEnv(ISOLATED);
  expect(Object.values(env)).not.toContain("/real");
  for (const name of ["USERPROFILE", "XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"])
    expect(env[name]).toContain(env.HOME);
  expect(env.npm_config_cache).toBe(`${world.home}/.cache/envgate/toolchains/npm`);
  const result = shell(world, 'ls -d "$CODEX_HOME" "$XDG_RUNTIME_DIR" "$GOCACHE" >/dev/null && ls -ld "$HOME"');
  expect(result.stdout).toMatch(/^drwx------/);
  expect(launches(world)).toEqual([]);
});

it("cleans up read-only folders, and follows no link", () => {
  const world = makeWorld();
  const precious = world.write("precious/file", "x");
  shell(world, `cd; mkdir -p a/b; touch a/b/c; ln -s ${path.dirname(precious)} a/link; chmod 500 a/b a`);
  expect([launches(world), fs.existsSync(precious)]).toEqual([[], true]);
});

it("sweeps a crashed launch's home, and never a live one's", async () => {
  const world = makeWorld();
  const [live, crashed] = [1, 2].map(() =>
    world.start(["run", ...ISOLATED, "--", "sh", "-c", "echo $HOME; exec sleep 50 >&- 2>&-"]),
  );
  await vi.waitFor(
    () => expect([live, crashed].every(({ output }) => output.stdout.endsWith("\n"))).toBe(true),
    20_000,
  );
  crashed.child.kill("SIGKILL");
  await crashed.done;
  shell(world, "true");
  expect([live, crashed].map(({ output }) => fs.existsSync(output.stdout.trim()))).toEqual([true, false]);
  live.child.kill();
  await live.done;
});

describe("a persistent home", () => {
  it("keeps what was written, git settings too, until it is reset", () => {
    const world = makeWorld();
    shell(world, "echo kept >~/file; git config --global core.editor ed", PERSISTENT);
    expect(shell(world, "cat ~/file; git config core.editor", PERSISTENT).stdout).toBe("kept\ned\n");
    expect(world.envgate(["profile", "reset", "isolated"]).status).toBe(0);
    expect(shell(world, "cat ~/file", PERSISTENT).status).toBe(1);
    expect(world.envgate(["profile", "reset", ".."]).status).toBe(2);
  });

  it("keeps what git config wrote beside envgate's lines, and follows the real settings otherwise", () => {
    const world = makeWorld();
    world.write(".gitconfig", "[user]\nname = Old\nemail = a@example.com\n[pull]\nrebase = true\nff = only");
    shell(world, "git config --global user.signingkey X; git config --global pull.rebase false", PERSISTENT);
    world.write(".gitconfig", "[user]\nname = New\n[pull]\nrebase = merges");
    const list = "git config --global --list";
    const expected = "credential.helper=\nuser.name=New\nuser.signingkey=X\npull.rebase=";
    expect(shell(world, `${list}; git config --global pull.rebase true`, PERSISTENT).stdout).toBe(`${expected}false\n`);
    expect(shell(world, list, PERSISTENT).stdout).toBe(`${expected}true\n`);
  });

  itWith("npm")("keeps what npm config wrote, and follows the real settings otherwise", () => {
    const world = makeWorld();
    world.write(".npmrc", "\uFEFFregistry=http://old.test/\r\nsave-exact=true\r\nignore-scripts=true\r\n");
    shell(world, "npm config set save-exact=false //own.test/:_authToken=own", PERSISTENT);
    world.write(".npmrc", "registry=http://new.test/\nsave-exact=true\n");
    const lines = () => shell(world, "sort ~/.npmrc", PERSISTENT).stdout;
    expect(lines()).toBe("//own.test/:_authToken=own\nregistry=http://new.test/\nsave-exact=false\n");
    fs.rmSync(path.join(world.home, ".npmrc"));
    expect(lines()).toBe("//own.test/:_authToken=own\nsave-exact=false\n");
  });

  it("does not let a planted link lead envgate to the real home", () => {
    const world = makeWorld();
    const real = world.write(".profile", "PRIVATE");
    shell(world, `ln -sf ${real} ~/.profile`, PERSISTENT);
    const { stdout } = shell(world, "cat ~/.profile", PERSISTENT);
    expect(stdout).toContain("ENVGATE_PATH");
    expect(stdout).not.toContain("PRIVATE");
    shell(world, `rm -r ~/.claude; ln -s ${world.home} ~/.claude`, PERSISTENT);
    expect(shell(world, "true", PERSISTENT).status).toBe(125);
    expect(world.read(real)).toBe("PRIVATE");
  });
});

it("refuses a setting that points back", () => {
  const result = shell(makeWorld(), "true", [...ISOLATED, "--set", "CODEX_HOME=/real"]);
  expect(result).toMatchObject({ status: 125, stderr: expect.stringContaining("--set sets CODEX_HOME") });
});

describe("git", () => {
  function repository(more = "") {
    const world = makeWorld();
    world.exec("git", ["init", "-q"]);
    world.write(
      ".gitconfig",
      `[user]\nname = Home\nemail = a@example.com\n[includeIf "gitdir:~/project/"]\npath = work\n${more}`,
    );
    world.write("work", '[user]\nname = "Sam \\"x\\" \\\\ ;#\\n[core]"');
    return world;
  }

  it("has the name that git resolves, as text", () => {
    const world = repository();
    expect(shell(world, "git config user.name").stdout).toBe('Sam "x" \\ ;#\n[core]\n');
    expect(shell(world, "git commit -q --allow-empty -m x && git log --format=%ae").stdout).toBe("a@example.com\n");
  });

  it("carries over only a named, plain helper, after clearing the system's", () => {
    const world = repository('[credential]\nhelper = store\nhelper = nostr\nhelper = "!nostr x"\n');
    const helpers = () => shell(world, "git config --global --get-all credential.helper").stdout;
    expect(helpers()).toBe("\n");
    world.config('profiles.isolated.git_helpers = ["nostr"]');
    expect(helpers()).toBe("\nnostr\n");
  });

  it("has the user's plain settings and patterns, and no login", () => {
    const secret = fake("Zq7");
    const world = repository(`[core]\nautocrlf = input\nexcludesFile = ~/ignored\n[alias]\nst = status -s
      [url "https://${secret}@mirror.test/"]\ninsteadOf = https://origin.test/
      [http]\nextraHeader = Authorization: Bearer ${secret}\n[filter "upper"]\nclean = tr a-z A-Z`);
    world.write("ignored", "*.private");
    world.write(".config/git/attributes", "*.txt filter=upper");
    world.write("project/a.private", "");
    world.write("project/a.txt", "text\r\n");
    const script = "git add -A; git st; git show :a.txt; git ls-remote --get-url https://origin.test/a";
    expect(shell(world, script).stdout).toBe("A  a.txt\nTEXT\nhttps://mirror.test/a\n");
    expect(shell(world, `grep -r ${secret} ~`).status).toBe(1);
  });

  it("commits without a signature, and says so", () => {
    const result = shell(repository("[commit]\ngpgSign"), "git commit -q --allow-empty -m x");
    expect(result).toMatchObject({ status: 0, stderr: expect.stringContaining("commits are not signed") });
  });

  it("lets GIT_CONFIG_GLOBAL through", () => {
    const world = repository();
    world.env.GIT_CONFIG_GLOBAL = world.write("own", "[core]\neditor = own");
    expect(shell(world, "git config core.editor").stdout).toBe("own\n");
  });
});

itWith("bash")("keeps the prepared PATH in a login shell", () => {
  const world = makeWorld();
  world.config('profiles.isolated.init_script = "export PATH=/prepared:$PATH"');
  expect(shell(world, "bash -lc 'echo $PATH'").stdout).toBe(`/prepared:${world.env.PATH}\n`);
});

const ETC_PROFILE = fs.existsSync("/etc/profile") ? fs.readFileSync("/etc/profile", "utf8") : "";

itWith("bash", ["an /etc/profile that resets PATH", /^\s*PATH="\/usr/m.test(ETC_PROFILE)])(
  "names a line that keeps the prepared PATH in the real home's login shell",
  () => {
    const world = makeWorld();
    world.config('profiles.default.init_script = "export PATH=/prepared:$PATH"');
    const login = () => world.envgate(["run", "--", "bash", "-lc", "echo $PATH"]);
    const { stdout, stderr } = login();
    expect(stdout).toMatch(/^\/usr/);
    world.write(".profile", /~\/\.profile: (.*)/.exec(stderr)[1]);
    const after = login();
    expect(after.stdout).toMatch(/^\/prepared:/);
    expect(after.stderr).not.toContain("/etc/profile");
  },
);

describe("a package manager reads its carried settings", () => {
  const url = "http://127.0.0.1:4873/private/";
  const login = url.replace("//", `//me:${fake()}@`);
  const compile = "uv pip compile --offline --no-cache --emit-index-url --no-deps /dev/null";
  const cases = [
    ["pnpm", ".config/pnpm/rc", `@a:registry=${login}`, "pnpm config get @a:registry"],
    ["yarn", ".yarnrc", `registry "${login}"`, "yarn config get registry"],
    ["uv", ".config/uv/uv.toml", `[[index]]\nurl = "${login}"\ndefault = true`, compile],
    [
      "/usr/share/python-wheels",
      ".config/pip/pip.conf",
      `[global]\nindex-url = ${login}`,
      "/usr/bin/python3 -m venv v && v/bin/pip config list",
    ],
  ];
  for (const [program, file, text, command] of cases) {
    itWith(program)(file, () => {
      const world = makeWorld({ PATH: EXTRAS_PATH });
      world.write(file, text);
      const { stdout, stderr } = shell(world, command);
      expect(stdout, stderr).toContain(url);
    });
  }
});

it("finds the user's toolchains, and says so", () => {
  const world = makeWorld();
  world.write(".rustup/toolchains/stable/bin/rustc", "rustc");
  world.write(".pyenv/version", "3.12");
  world.write(".config/mise/config.toml", '[tools]\nnode = "22"\n[env]\nA = "PRIVATE"');
  const { stdout } = shell(
    world,
    'cat "$RUSTUP_HOME/toolchains/stable/bin/rustc" "$PYENV_ROOT/version" ~/.config/mise/conf.d/*',
  );
  expect(stdout).toBe('rustc3.12[tools]\nnode = "22"\n');
  expect(world.envgate(["explain", "--all", ...ISOLATED]).stdout).toMatch(
    /PYENV_ROOT +your own installation.*home +advisory/s,
  );
});

it("copies the user's trust in this folder, and no sign-in or server", () => {
  const world = makeWorld();
  world.script("claude", 'cat "$CLAUDE_CONFIG_DIR/.claude.json"');
  const state = () => world.json(["run", ...ISOLATED, "claude"]);
  expect(state()).toMatchObject({ hasCompletedOnboarding: true, projects: {} });
  const trusted = { hasTrustDialogAccepted: true };
  const projects = { [world.project]: { ...trusted, mcpServers: { PRIVATE: {} } }, "/other": trusted };
  world.write(".claude.json", JSON.stringify({ oauthAccount: "PRIVATE", projects }));
  expect(state().projects).toEqual({ [world.project]: trusted });
  expect(JSON.stringify(state())).not.toContain("PRIVATE");
});

it("has explain make nothing, and the doctor warn of a missing sign-in", () => {
  const world = makeWorld();
  world.agent("claude");
  world.envgate(["explain", ...ISOLATED, "claude"]);
  expect(filesUnder(world.home)).toEqual([]);
  const signIn = (env) =>
    world.json(["doctor", "--json", ...ISOLATED, "claude"], { env }).checks.find(({ id }) => id === "agent.sign-in")
      .status;
  expect([signIn({}), signIn({ ANTHROPIC_API_KEY: fake() })]).toEqual(["warn", "pass"]);
});

it("adds settingSources to ACP sessions, and relays the rest byte for byte", () => {
  const world = makeWorld();
  world.config("[profiles.isolated]\nbrief = false\n");
  world.script("claude-agent-acp", "cat");
  const meta = (settingSources) => ({ _meta: { claudeCode: { options: { settingSources } } } });
  const untouched = `{ "id": 12345678901234567890, "method":"x" }\nnot json\n${JSON.stringify({ method: "session/new", params: meta(["user"]) })}\n`;
  const input = `${untouched}{"method":"session/resume","params":{}}\n`;
  expect(world.envgate(["run", ...ISOLATED, "claude-agent-acp"], { input }).stdout).toBe(
    `${untouched}${JSON.stringify({ method: "session/resume", params: meta([]) })}\n`,
  );
});
