import { describe, expect, it } from "vitest";
import { printPosixEnv } from "../../src/snapshot/print-env";
import { kernelCanRun } from "../../src/system/program";
import { planFor } from "../plan/support";
import { itWith, LINUX } from "../support/extras";
import { envgateAs, runAs } from "../support/platform";
import { fake, makeWorld } from "../support/world";

describe("a program replaces envgate", () => {
  const [X64, ARM64] = [0x01000007, 0x0100000c];
  const [PROGRAM, LIBRARY] = [2, 6];
  const MAC = { platform: "darwin", arch: "arm64" };
  const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
  const thin = (cpu, type = PROGRAM) => words(0xfeedfacf, cpu, 0, type, 0, 0, 0, 0);

  function universal(...slices) {
    const offsetOf = (index) => 16_384 * (index + 1);
    const entries = slices.flatMap((slice, index) => [slice.readUInt32LE(4), 0, offsetOf(index), slice.length, 14]);
    const file = Buffer.alloc(offsetOf(slices.length));
    words(0xcafebabe, slices.length, ...entries)
      .swap32()
      .copy(file);
    for (const [index, slice] of slices.entries()) slice.copy(file, offsetOf(index));
    return file;
  }

  it.each([
    ["a program for this processor", true, thin(ARM64)],
    ["a program for another", false, thin(X64)],
    ["a library", false, thin(ARM64, LIBRARY)],
    ["a universal program", true, universal(thin(X64), thin(ARM64))],
    ["a universal program without this processor", false, universal(thin(X64))],
    ["a universal library", false, universal(thin(ARM64, LIBRARY))],
    ["a universal program that was cut short", false, universal(thin(ARM64)).subarray(0, 5000)],
    ["a Java class", false, words(0xcafebabe, 52, ARM64, ...Array(500).fill(0)).swap32()],
    ["an empty file", false, ""],
  ])("if it is %s: %s", (_, expected, bytes) => {
    expect(kernelCanRun(makeWorld().write("program", bytes, 0o755), MAC)).toBe(expected);
  });

  it("if it is a script, unless its interpreter is one too", () => {
    const world = makeWorld();
    const script = world.write("script", `#!${world.write("shell", thin(ARM64), 0o755)}\n`, 0o755);
    expect(kernelCanRun(script, MAC)).toBe(true);
    expect(kernelCanRun(script, { ...MAC, arch: "x64" })).toBe(false);
    expect(kernelCanRun(world.write("nested", `#!${script}\n`, 0o755), MAC)).toBe(false);
  });
});

// On Linux zsh writes /proc/self/fd/N where on macOS it writes /dev/fd/N.
for (const [place, command] of [
  ["an argument", '"$@" cat /dev/fd/12'],
  ["a variable", `INPUT=/dev/fd/12 "$@" sh -c 'cat "$INPUT"'`],
]) {
  itWith("bash")(`hands on a pipe at zsh's descriptor 12 that ${place} names`, () => {
    const world = makeWorld();
    const envgate = [process.execPath, ...envgateAs(world, "darwin"), "run", "--"];
    const result = world.exec("bash", ["-c", `${command} 12< <(echo piped)`, "bash", ...envgate]);
    expect(result).toMatchObject({ status: 0, stdout: "piped\n" });
  });
}

itWith("/usr/bin/perl")("reads a script's exports byte for byte where env has no -0", () => {
  const world = makeWorld({ LINES_AND_SIGNS: "a\nb=é $x", PERL5OPT: "-MMissing", PERL_UNICODE: "S" });
  const oldEnv = world.script("old-env", 'echo "env: illegal option -- 0" >&2; exit 1');
  function printed(command) {
    const { stdout } = world.exec("sh", ["-ec", `export RAW="$(printf '\\377')"; ${command}`], { encoding: "latin1" });
    return stdout
      .split("\0")
      .filter((it) => !it.startsWith("_="))
      .sort();
  }
  const variables = printed(printPosixEnv("darwin").replace("/usr/bin/env", oldEnv));
  expect(variables).toContain("RAW=\xff");
  expect(variables).toEqual(printed(printPosixEnv("darwin")));
});

itWith(LINUX)("runs init_script as on macOS", () => {
  const world = makeWorld();
  world.config('profiles.default.init_script = "export FROM_SCRIPT=yes"');
  expect(runAs(world, "darwin", ["run", "--", "printenv", "FROM_SCRIPT"]).stdout).toBe("yes\n");
});

describe("Claude's sign-in in the keychain", () => {
  const STATE = JSON.stringify({ oauthAccount: { emailAddress: "dev@example.com" } });
  const files = { "/home/dev/.claude.json": STATE };
  const env = { ANTHROPIC_API_KEY: fake("sk-ant-") };

  it.each([
    ["darwin", true],
    ["linux", false],
  ])("on %s loses to an exported key with a warning: %s", (platform, expected) => {
    expect(planFor({ platform, files, env }).warnings.join().includes("will be billed")).toBe(expected);
  });

  it("is passed through by the mask", () => {
    const plan = planFor({ platform: "darwin", files, settings: { mask: true } });
    expect(plan.agent.keys.map(({ placeholder }) => placeholder)).toEqual([undefined]);
    expect(plan.rating("mask").strength).toBe("advisory");
    expect(plan.warnings).toEqual([]);
  });

  it("is known to the doctor, which does not ask the keychain", () => {
    const world = makeWorld();
    world.agent("claude");
    world.script("security", `touch ${world.home}/asked`);
    function statusOf(id, variables) {
      const { stdout } = runAs(world, "darwin", ["doctor", "--json", "--", "claude"], { env: variables });
      return JSON.parse(stdout).checks.find((it) => it.id === id).status;
    }
    expect(statusOf("bypass.subscription", env)).toBe("pass");
    world.write(".claude.json", STATE);
    expect(statusOf("bypass.subscription", env)).toBe("warn");
    expect(statusOf("agent.sign-in", {})).toBe("pass");
    expect(() => world.read("asked")).toThrow("ENOENT");
  });
});

it("finds credential files under ~/Library", () => {
  const world = makeWorld();
  world.write("Library/Application Support/com.vercel.cli/auth.json", JSON.stringify({ token: fake() }));
  world.write("Library/Preferences/pnpm/rc", `//registry.example.com/:_authToken=${fake("npm_", 36)}\n`);
  const { checks } = JSON.parse(runAs(world, "darwin", ["doctor", "--json"]).stdout);
  const { summary } = checks.find(({ id }) => id === "bypass.home");
  expect(summary).toContain("com.vercel.cli/auth.json");
  expect(summary).toContain("pnpm/rc");
});
