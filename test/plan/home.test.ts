import { expect, it } from "vitest";
import { planFor } from "./support";

const isolated = (more = {}) => planFor({ profile: "isolated", resources: { launchFolder: "/launch" }, ...more });

it("leaves the real home alone", () => {
  const plan = planFor({ env: { HOME: "/home/dev" } });
  expect(plan.env.HOME).toBe("/home/dev");
  expect([plan.files, plan.folders]).toEqual([[], []]);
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
  ];
  const resources = { launchFolder: "/launch", running: { home: git } };
  const text = isolated({ settings: { git_helpers: ["cache"] }, resources }).file("/launch/home/.gitconfig");
  expect(text).toContain('name = "A \\"B\\""');
  expect(text).toContain('helper = "cache"');
  expect(text).not.toContain("store");
});
