import { generateKeyPairSync } from "node:crypto";
import { expect, it } from "vitest";
import { classify } from "../../src/policy/detect/classify";
import { revealingTexts } from "../../src/policy/detect/secret-parts";

it("knows a key that is one line long by that line", () => {
  const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  expect(revealingTexts(key)).toContain(key.split("\n")[1]);
});

it.each([
  ["Review: Add --token option to cli", "plain"],
  ["tool --token swordfish to cli", "credential"],
])("takes %s for %s", (value, expected) => {
  expect(classify("PROMPT", value).class).toBe(expected);
});
