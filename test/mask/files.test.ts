import fs from "node:fs";
import { expect, it } from "vitest";
import { wordsIn } from "../../src/protections/proxy/mask/find-files";
import { holdsSecret } from "../../src/protections/proxy/mask/harmless";
import { openText } from "../../src/protections/proxy/mask/text-file";
import { fake, makeWorld } from "../support/world";

it("finds a Windows path in a tool call, whether or not it is inside JSON", () => {
  const path = String.raw`C:\Users\nina\new app\.env`;
  expect(wordsIn(path)).toContain(path);
  expect(wordsIn(JSON.stringify({ path }))).toContain(path);
});

it("finds a path that comes after a long text", () => {
  expect(wordsIn(JSON.stringify({ content: "some text\n".repeat(900), path: "../a/.env" }))).toContain("../a/.env");
});

it("does not take one key for another that has the same first line", () => {
  const [first, own, other] = [fake(), fake(), fake()];
  expect(holdsSecret(`  ${first}\r\n  ${own}\r\n`, `${first}\n${own}`)).toBe(true);
  expect(holdsSecret(`${first}\n${other}\n`, `${first}\n${own}`)).toBe(false);
});

it.each(["short", "a text that is longer than the old one"])("writes %j through a hard link", (text) => {
  const path = makeWorld().write("a", "the old text");
  fs.linkSync(path, `${path}2`);
  openText(path).replace(text);
  expect(fs.readFileSync(`${path}2`, "utf8")).toBe(text);
});
