import { expect, it } from "vitest";
import { userConfigFile } from "../../src/config/locations";
import { isIgnored } from "../../src/doctor/context";
import { candidatesFor } from "../../src/system/program";
import { throughCmd } from "../../src/system/windows";

const host = (platform, home, env) => ({ platform, home, cwd: home, env: new Map(Object.entries(env)) });

it("searches Path with PATHEXT on Windows, and never the working directory", () => {
  expect(candidatesFor("claude", host("win32", "C:\\w", { Path: 'C:\\a;;"C:\\b c"', PATHEXT: ".EXE;.CMD" }))).toEqual([
    "C:\\a\\claude.exe",
    "C:\\a\\claude.cmd",
    "C:\\b c\\claude.exe",
    "C:\\b c\\claude.cmd",
  ]);
});

it("keeps arguments as text through a .cmd shim", () => {
  expect(throughCmd("C:\\a b\\x.cmd", ["build", "a b&c", 'a&"%P%"\\'])).toEqual([
    "/d",
    "/s",
    "/c",
    '""C:\\a b\\x.cmd" build "a b&c" ^^^"a^^^&\\^^^"^^^%P^^^%\\^^^"\\\\^^^""',
  ]);
  expect(throughCmd("C:\\x.exe", ["a"])).toBeUndefined();
  expect(() => throughCmd("x.cmd", ["a\nb"])).toThrow("line break");
});

it.each([
  ["win32", true],
  ["linux", false],
])("on %s, whether --ignore gh_token covers GH_TOKEN is %s", (platform, expected) => {
  expect(isIgnored({ host: host(platform, "", {}), options: { ignore: ["gh_token"] } }, "GH_TOKEN")).toBe(expected);
});

it.each([
  [host("win32", "C:\\u", { AppData: "C:\\u\\Roaming" }), "C:\\u\\Roaming\\envgate\\config.toml"],
  [host("darwin", "/Users/u", {}), "/Users/u/.config/envgate/config.toml"],
  [host("linux", "/h", { XDG_CONFIG_HOME: "/c" }), "/c/envgate/config.toml"],
  [host("linux", "/h", { XDG_CONFIG_HOME: "relative" }), "/h/.config/envgate/config.toml"],
])("finds the user's file (%#)", (facts, file) => expect(userConfigFile(facts)).toBe(file));
