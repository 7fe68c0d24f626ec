import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { EXTRAS, itWith } from "./support/extras";
import { makeWorld, ROOT } from "./support/world";

const ACTIONLINT = `${EXTRAS}/actionlint/bin/actionlint`;

itWith(ACTIONLINT)("passes actionlint in the repository's workflow", () => {
  const world = makeWorld();
  const workflow = fs.readFileSync(path.join(ROOT, ".github/workflows/test.yml"), "utf8");
  const lint = (input) => world.exec(ACTIONLINT, ["-"], { input });
  expect(lint(workflow)).toMatchObject({ status: 0, stdout: "" });
  expect(lint(workflow.replace("matrix.os", "matrix.system")).stdout).toContain("system");
});
