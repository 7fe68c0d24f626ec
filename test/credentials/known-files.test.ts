import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { knownFiles } from "../../src/credentials/known-files";
import { itWith, POSIX } from "../support/extras";

const filesOf = (platform, home, env = {}) =>
  knownFiles({ platform, home, cwd: home, env: new Map(Object.entries(env)), undecodable: new Set() });

it.each([
  ["linux", "/h", {}, ["/h/.aws/credentials", "/h/.config/gh/hosts.yml", "/h/.local/share/com.vercel.cli/auth.json"]],
  ["linux", "/h", { XDG_CONFIG_HOME: "/x", CARGO_HOME: "/c" }, ["/x/gh/hosts.yml", "/c/credentials.toml"]],
  ["linux", "/h", { KUBECONFIG: "/a:b", NPM_CONFIG_USERCONFIG: "~/n" }, ["/a", "/h/b", "/h/n"]],
  ["darwin", "/h", {}, ["/h/Library/Application Support/pypoetry/auth.toml"]],
  ["win32", "C:\\h", { AppData: "D:\\r" }, ["C:\\h\\_netrc", "D:\\r\\GitHub CLI\\hosts.yml"]],
])("knows the files on %s %#", (platform, home, env, expected) => {
  expect(filesOf(platform, home, env)).toEqual(expect.arrayContaining(expected));
});

itWith(POSIX)("lists keys and cached tokens, but no public key", () => {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "credential-files-"));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  const names = [".ssh/work", ".aws/sso/cache/a.json", ".ssh/work.pub", ".ssh/known_hosts"];
  for (const name of names) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), "");
  }
  const files = filesOf("linux", home);
  expect(names.filter((name) => files.includes(path.join(home, name)))).toEqual(names.slice(0, 2));
});
