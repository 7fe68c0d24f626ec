import { expect, it } from "vitest";
import { planFor, sandboxFacts } from "./support";

const resources = { launchFolder: "/launch" };

it("brings a disposable home, and mounts what the other protections need", () => {
  const settings = { sandbox: { enabled: true }, browser: { enabled: true } };
  const plan = planFor({ settings, resources, env: { TMPDIR: "/home/dev/tmp" }, ...sandboxFacts() });
  expect(plan.env).toMatchObject({ HOME: "/launch/home", TMPDIR: "/tmp", PWD: "/home/dev/app" });
  expect(plan.own("sandbox").mounts).toEqual(
    expect.arrayContaining([
      { kind: "write", path: "/launch/home" },
      { kind: "write", path: "/cache/sandbox-toolchains" },
      { kind: "read", path: "/state/profiles/v1/default/downloads" },
    ]),
  );
});

it("keeps git from committing a hidden file", () => {
  const plan = planFor({
    profile: "sandboxed",
    resources,
    ...sandboxFacts([{ kind: "hide-file", path: "/home/dev/app/.env" }]),
  });
  expect(plan.file("/launch/home/.config/git/ignore")).toMatch(/^\/?\.env$/m);
});

it("rates nothing as enforced where there is no sandbox to be had", () => {
  const strengths = (facts) => planFor({ profile: "sandboxed", ...facts }).ratings.map(({ strength }) => strength);
  expect(strengths(sandboxFacts())).toContain("enforced");
  expect(strengths({})).not.toContain("enforced");
});
