import { describe, expect, it } from "vitest";
import { fake } from "../support/world";
import { planFor } from "./support";

const isolated = (more = {}) => planFor({ profile: "isolated", resources: { launchFolder: "/launch" }, ...more });

it("leaves the real home alone", () => {
  const plan = planFor({ env: { HOME: "/home/dev" }, settings: { mask: false } });
  expect(plan.env.HOME).toBe("/home/dev");
  expect([plan.files.filter(({ path }) => !path.includes("/launches/")), plan.folders]).toEqual([[], []]);
  expect(plan.rating("home").strength).toBe("off");
});

it("points the home, the XDG folders and the agents' variables into a disposable home", () => {
  const plan = isolated({ env: { CODEX_HOME: "/real", OPENCODE_CONFIG: "/real/file" } });
  expect(plan.env).toMatchObject({
    HOME: "/launch/home",
    XDG_CONFIG_HOME: "/launch/home/.config",
    CODEX_HOME: "/launch/home/.codex",
    npm_config_cache: "/cache/toolchains/npm",
  });
  expect(plan.decision("OPENCODE_CONFIG")).toMatchObject({ action: "drop", rule: "home-redirect" });
  expect(plan.folders).toContain("/launch/home/.codex");
});

it("keeps a persistent home in the state folder", () => {
  expect(isolated({ settings: { home: "persistent" } }).env.HOME).toBe("/state/profiles/v1/isolated/home");
});

it("keeps a cache that the profile sets, and refuses a home that it sets", () => {
  const plan = isolated({ settings: { env: { GOCACHE: "/mine", HOME: "/real" } } });
  expect(plan.env.GOCACHE).toBe("/mine");
  expect(plan.refused).toEqual([expect.stringContaining("sets HOME")]);
});

it("redirects Windows' own variables", () => {
  const windows = { platform: "win32", home: "C:\\u", env: { AppData: "real" }, resources: { launchFolder: "D:\\l" } };
  expect(isolated(windows).env).toMatchObject({
    USERPROFILE: "D:\\l\\home",
    AppData: "D:\\l\\home\\AppData\\Roaming",
    HOMEDRIVE: "D:",
    HOMEPATH: "\\l\\home",
  });
});

it("warns of the keychain on macOS", () => {
  expect(isolated({ platform: "darwin" }).warnings.join()).toContain("keychain");
});

it("carries git's identity, and only a helper that the profile allows", () => {
  const git = [
    { key: "user.name", value: 'A "B"' },
    { key: "credential.helper", value: "store" },
    { key: "credential.helper", value: "cache" },
  ].map((entry) => ({ ...entry, scope: "global" }));
  const resources = { launchFolder: "/launch", running: { home: git } };
  const text = isolated({ settings: { git_helpers: ["cache"] }, resources }).file("/launch/home/.gitconfig");
  expect(text).toContain('name = "A \\"B\\""');
  expect(text).toContain('helper = "cache"');
  expect(text).not.toContain("store");
});

describe("git's settings", () => {
  function gitPlan(settings, { scope = "global", ...more } = {}) {
    const git = Object.entries(settings).map(([key, value]) => ({ key, value, scope, file: "/home/dev/.gitconfig" }));
    const plan = isolated({ command: ["sh"], resources: { launchFolder: "/launch", running: { home: git } }, ...more });
    return { ...plan, text: (existing) => plan.file("/launch/home/.gitconfig", existing) };
  }

  it.each([
    ["core.hookspath", "hooks"],
    ["core.sshcommand", "ssh -i key"],
    ["core.fsmonitor", "watcher"],
    ["alias.up", "!git pull"],
    ["diff.pdf.textconv", "pdftotext"],
    ["http.extraheader", "X-Team: a"],
    ["sendemail.smtppass", "plain"],
    ["include.path", "other"],
    ["push.gpgsign", "true"],
    ["protocol.ext.allow", "always"],
    ["protocol.allow", "Always"],
  ])("leaves out %s", (key, value) => {
    expect(gitPlan({ [key]: value }).text()).toBe(gitPlan({}).text());
  });

  it("takes nothing but the author from a repository", () => {
    const settings = { "user.name": "Sam", "filter.a.clean": "planted", "core.excludesfile": "~/key" };
    const plan = gitPlan(settings, { scope: "local", files: { "/home/dev/key": "PRIVATE" } });
    const all = plan.files.map(({ content }) => content(undefined)).join();
    expect(all).toContain("Sam");
    expect(all).not.toMatch(/planted|PRIVATE/);
  });

  it("copies no file that a confined agent could have chosen", () => {
    const copied = (changeable) =>
      gitPlan(
        { "core.excludesfile": "~/patterns" },
        { files: { "/home/dev/patterns": "PRIVATE" }, confinement: { canChange: (path) => path === changeable } },
      ).files.some(({ content }) => content(undefined).includes("PRIVATE"));
    expect(["/other", "/home/dev/patterns", "/home/dev/.gitconfig"].map(copied)).toEqual([true, false, false]);
  });

  it("makes git stop at a filter whose command holds a secret", () => {
    const secret = fake("ghp_", 36);
    const plan = gitPlan({ "filter.vault.clean": `vault --token ${secret}` });
    expect(plan.text()).toContain('[filter "vault"]\n\trequired = "true"');
    expect(plan.warnings.join()).toContain("filter.vault.clean");
    expect(plan.text() + plan.warnings).not.toContain(secret);
  });

  it.each([
    "openssl enc -k swordfish",
    "openssl enc -pass pass:swordfish",
    "crypt -pswordfish",
    "crypt --phrase=swordfish",
    "P=swordfish crypt",
    "sed s/swordfish/X/",
    "git-lfs clean | crypt swordfish",
  ])("makes git stop at the filter %s", (command) => {
    const plan = gitPlan({ "filter.c.clean": command, "filter.c.required": "false" });
    expect(plan.text()).toContain('[filter "c"]\n\trequired = "true"');
    expect(plan.warnings.join()).toContain("filter.c.clean");
    expect(plan.text() + plan.warnings).not.toContain("swordfish");
  });

  it.each([
    ["filter.a.clean", "git-lfs clean -- %f"],
    ["filter.a.clean", "/usr/bin/python3 -m nbstripout"],
    ["filter.a.clean", "git-crypt clean --key-name=team"],
    ["filter.a.clean", "sh /opt/strip.sh --quiet %f"],
    ["merge.a.driver", "npx npm-merge-driver merge %A %O %B %P"],
    ["protocol.file.allow", "never"],
  ])("carries %s = %s", (key, value) => {
    const plan = gitPlan({ [key]: value });
    expect([plan.text(), plan.warnings]).toEqual([expect.stringContaining(`"${value}"`), []]);
  });

  it("warns of signing and hooks only where they are lost", () => {
    const settings = { "commit.gpgsign": "true", "tag.gpgsign": "false", "core.hookspath": "~/hooks" };
    expect(gitPlan(settings).warnings).toEqual([
      expect.stringContaining("commits are not signed"),
      expect.stringContaining("core.hooksPath"),
    ]);
    expect(gitPlan(settings, { scope: "local" }).warnings).toEqual([]);
    expect(gitPlan(settings, { env: { GIT_CONFIG_GLOBAL: "/own" } }).warnings).toEqual([]);
  });

  it("keeps what git wrote inside the block of release 0.1.0", () => {
    const old = `# envgate rewrites the lines from here\n[credential]\n\thelper = ""\n[user]\n\tname = "Old"\n\tsigningkey = ABC\n# to here at each launch\n[alias]\n\tst = status\n`;
    const { text } = gitPlan({ "user.name": "New" });
    expect(text(old)).toBe(`${text()}[user]\n\tsigningkey = ABC\n[alias]\n\tst = status\n`);
    expect(text(text(old))).toBe(text(old));
  });
});

describe("package managers' settings", () => {
  const secret = fake("Zq7");
  const url = "https://packages.example.test/all/";
  const login = url.replace("//", `//me:${secret}@`);
  const withFile = (path, text, more = {}) =>
    isolated({ command: ["sh"], files: { [`/home/dev/${path}`]: text }, ...more });

  it.each([
    [".npmrc", `registry=${login}\n_auth=${secret}\nscript-shell=planted\nignore-scripts`, "ignore-scripts=true"],
    [".config/pnpm/rc", `@a:registry=${login}\n//a/:_password=${secret}\nminimum-release-age=60`, "age=60"],
    [".config/pnpm/config.yaml", `registry: ${login}\nglobalPnpmfile: planted\nignoreScripts: true`, "Scripts: true"],
    [".yarnrc", `"@a:registry" "${login}"\nyarn-path planted\n--install.ignore-scripts true`, 'scripts" true'],
    [
      ".yarnrc.yml",
      `enableScripts: false\nplugins: [planted]\nnpmScopes:\n  a: { npmRegistryServer: "${url}", npmAuthToken: ${secret} }`,
      "enableScripts: false",
    ],
    [
      ".config/.bunfig.toml",
      `preload = ["planted"]\n[install]\nexact = true\nscopes.a = { url = "${url}", token = "${secret}" }`,
      "exact = true",
    ],
    [".pip/pip.conf", `[global]\nextra_index_url:\n  ${login}\n  ${login}2\nclient-cert = planted`, `\n    ${url}2`],
    [".config/uv/uv.toml", `exclude-newer = 2024-01-02\n[[index]]\nurl = "${login}"`, "exclude-newer = 2024-01-02"],
    [
      ".cargo/config.toml",
      `build.rustc-wrapper = "planted"\n[registries.a]\nindex = "sparse+${login}"\ntoken = "${secret}"`,
      "[registries.a]",
    ],
    [".config/go/env", `GOPROXY=${login},${login}|direct\nGOAUTH=planted\nGOPRIVATE=a.test/*`, "GOPRIVATE=a.test/*"],
  ])("carries %s without logins or programs", (path, text, kept) => {
    const plan = withFile(path, text);
    const carried = plan.file(`/launch/home/${path}`);
    expect(carried).toContain(url);
    expect(carried).toContain(kept);
    expect(carried).not.toMatch(new RegExp(`${secret}|planted`));
    expect(plan.warnings).toEqual([]);
  });

  it.each([`${url}${secret}/npm/`, `${url}?t=${secret}`])(
    "keeps the host of a URL that holds a token (%#)",
    (value) => {
      const plan = withFile(".npmrc", `registry=${value}`);
      expect(plan.file("/launch/home/.npmrc")).toContain(url);
      expect(plan.file("/launch/home/.npmrc") + plan.warnings).not.toContain(secret);
      expect(plan.warnings).toEqual([expect.stringContaining("registry in ~/.npmrc")]);
    },
  );

  it("leaves out a withheld variable and hidden certificates, and says so", () => {
    const text = `registry=$\{MIRROR}\ncafile=~/ca.pem`;
    const hidden = withFile(".npmrc", text, { confinement: { canRead: () => false } });
    expect(hidden.file("/launch/home/.npmrc")).toBeUndefined();
    expect(hidden.warnings.join()).toMatch(/registry.*cafile/);
    const shown = withFile(".npmrc", text, { settings: { env: { MIRROR: url } } });
    expect(shown.file("/launch/home/.npmrc")).toBe(`registry=$\{MIRROR}\ncafile=/home/dev/ca.pem\n`);
  });

  it("names a file that is not valid, without quoting it", () => {
    const { warnings } = withFile(".cargo/config.toml", `token = "${secret}`);
    expect(warnings).toEqual([expect.stringContaining("~/.cargo/config.toml is not valid")]);
    expect(warnings.join()).not.toContain(secret);
  });

  it("warns a sandboxed Maven project of its lost mirror", () => {
    const files = { "/home/dev/app/pom.xml": "", "/home/dev/.m2/settings.xml": "<mirror></mirror>" };
    const warns = (profile) => planFor({ profile, files }).warnings.join().includes("Maven");
    expect(["sandboxed", "isolated"].map(warns)).toEqual([true, false]);
  });
});

it("warns where a login shell will lose the prepared PATH in the real home", () => {
  const warns = ({ files, ...more } = {}) =>
    planFor({
      command: ["codex"],
      env: { PATH: "/bin" },
      settings: { path_prepend: ["/prepared"] },
      files: { "/etc/profile": 'if true; then\n  PATH="/usr/bin"\nfi', ...files },
      ...more,
    }).warnings.some((warning) => warning.includes("/etc/profile"));
  expect([warns(), warns({ command: ["bash", "-lc", "make"] })]).toEqual([true, true]);
  expect(warns({ settings: {} })).toBe(false);
  expect(warns({ command: ["bash", "-c", "make"] })).toBe(false);
  expect(warns({ env: { PATH: "/bin", SHELL: "/bin/zsh" } })).toBe(false);
  expect(warns({ files: { "/etc/profile": 'PATH="$PATH:/more"' } })).toBe(false);
});
