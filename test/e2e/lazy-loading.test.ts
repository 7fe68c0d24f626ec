// A protection that is off loads no code. Each is known here by a sentence that only its own code has.
import fs from "node:fs";
import { expect, it } from "vitest";
import { BIN, makeWorld } from "../support/world";

const NOTE_READS = `const fs = require("node:fs");
const { readFileSync } = fs;
const { READS } = process.env;
fs.readFileSync = (file, ...rest) => {
  if (String(file).endsWith(".cjs")) fs.appendFileSync(READS, file + "\\n");
  return readFileSync(file, ...rest);
};`;

function loadedCode(settings) {
  const world = makeWorld();
  world.config(`[profiles.default]\naudit = "off"\nmask = false\n[profiles.tried]\n${settings}`);
  const reads = world.write("reads", "");
  const args = ["--require", world.write("note-reads.cjs", NOTE_READS), BIN, "run", "-p", "tried", "--agent", "claude"];
  world.exec(process.execPath, [...args, "--", "true"], { env: { READS: reads } });
  const files = fs.readFileSync(reads, "utf8").trimEnd().split("\n");
  return files.map((file) => fs.readFileSync(file, "utf8")).join("");
}

it.each([
  ['audit = "required"', "AUDIT_UNAVAILABLE"],
  ["brief = true", "The model is told what is withheld"],
  ['home = "disposable"', "must point into the separate home"],
  ["mask = true", "secrets that envgate knows or recognises are masked"],
  ['grants = ["npm"]', "it has git use the grants"],
  ['network.allow = ["example.com"]', "is both allowed and published"],
  ["guard = true", "the sandbox sets it"],
  ["scan.enabled = true", "this command is not an agent with a hook"],
  ['tools.db = { command = ["true"] }', "allows no tool"],
])("only a launch with %s loads the code for it", (setting, sentence) => {
  expect(loadedCode(setting).includes(sentence)).toBe(true);
  expect(loadedCode("").includes(sentence)).toBe(false);
});
