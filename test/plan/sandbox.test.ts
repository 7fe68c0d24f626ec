import { expect, it } from "vitest";
import { cannotStart } from "../../src/protections/sandbox/bubblewrap";
import { planFor, sandboxFacts } from "./support";

const resources = { launchFolder: "/launch" };

it("brings a disposable home, and mounts what the other protections need", () => {
  const settings = { sandbox: { enabled: true }, browser: { enabled: true } };
  const plan = planFor({ settings, resources, env: { TMPDIR: "/home/dev/tmp" }, ...sandboxFacts() });
  expect(plan.env).toMatchObject({ HOME: "/launch/home", TMPDIR: "/tmp", PWD: "/home/dev/app" });
  expect(plan.own("sandbox").view.rules).toEqual(
    expect.arrayContaining(
      [
        { action: "write", path: "/launch/home" },
        { action: "write", path: "/cache/sandbox-toolchains" },
        { action: "read", path: "/state/profiles/v1/default/downloads" },
      ].map((rule) => expect.objectContaining(rule)),
    ),
  );
});

it("keeps git from committing a hidden file", () => {
  const plan = planFor({
    profile: "sandboxed",
    resources,
    files: { "/home/dev/ignore": "notes" },
    ...sandboxFacts([{ action: "hide", path: "/home/dev/app/.env" }]),
  });
  expect(plan.file("/launch/kit/git-ignore")).toBe("notes\n/.env\n/.claude/settings.local.json");
  expect(plan.env.GIT_CONFIG_PARAMETERS).toBe("'include.path=/launch/kit/git-config'");
});

it.each([
  [
    "kernel/apparmor_restrict_unprivileged_userns",
    "1\n",
    /^kernel.apparmor.* forbids user namespaces.*AppArmor profile/,
  ],
  ["user/max_user_namespaces", "0\n", /^user.max_user_namespaces forbids.*sysctl/],
])("names %s as the reason that bubblewrap failed", (setting, value, remedy) => {
  expect(cannotStart((path) => (path === `/proc/sys/${setting}` ? value : undefined)).remedy).toMatch(remedy);
});

it("rates nothing as enforced where there is no sandbox to be had", () => {
  const strengths = (facts) => planFor({ profile: "sandboxed", ...facts }).ratings.map(({ strength }) => strength);
  expect(strengths(sandboxFacts())).toContain("enforced");
  expect(strengths({})).not.toContain("enforced");
});
