import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { judge } from "../../src/credentials/file";

it.each([
  ["SELF_HOSTED=1\n\0", "unsearchable"],
  ["_PNG_KEY=1\n\0", "unsearchable"],
  ["OTTO_KEY=1\n\0", "unsearchable"],
  ["\x7fELF\x02\x01\x01\0", "clean"],
  ["\x89PNG\r\n\x1a\n\0", "clean"],
  ["OTTO\0\x0b", "clean"],
])("takes only a real signature for a program, an image or a font: %j is %s", (start, verdict) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "envgate-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(path.join(folder, ".env"), start, "latin1");
  expect(judge(path.join(folder, ".env"))).toBe(verdict);
});
