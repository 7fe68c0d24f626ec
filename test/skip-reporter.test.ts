import path from "node:path";
import { expect, it } from "vitest";
import { makeWorld, ROOT } from "./support/world";

const from = (file) => JSON.stringify(path.join(ROOT, file));

function runSample(flags, env = {}) {
  const world = makeWorld({ NO_COLOR: "1", ...env });
  world.write(
    "project/vitest.config.mts",
    `import { SkipReporter } from ${from("test/support/skip-reporter.mts")};
    export default { test: { globals: true, reporters: [new SkipReporter()] } };`,
  );
  world.write(
    "project/a.test.js",
    `it("runs", () => {});
    it.skip("unexplained", () => {});
    for (const name of ["one", "two"]) it(name, ({ skip }) => skip("needs a tool"));`,
  );
  return world.exec(process.execPath, [path.join(ROOT, "node_modules/vitest/vitest.mjs"), "run", ...flags]);
}

it("counts the skips of each reason", () => {
  const { status, stdout, stderr } = runSample([]);
  expect(stdout, stderr).toMatch(/ 2 {2}needs a tool \(a\.test\.js\)\n +1 {2}no reason/);
  expect(status).toBe(0);
});

it("fails a run that may skip nothing, but not for the tests that -t leaves out", () => {
  const env = { ENVGATE_TEST_NO_SKIP: "1" };
  expect(runSample([], env).status).toBe(1);
  expect(runSample(["-t", "runs"], env)).toMatchObject({ status: 0, stdout: "" });
});
