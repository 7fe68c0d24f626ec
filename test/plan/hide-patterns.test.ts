import fs from "node:fs";
import os from "node:os";
import { expect, onTestFinished } from "vitest";
import { pathsToHide } from "../../src/protections/sandbox/hide-patterns";
import { itWith, POSIX } from "../support/extras";

itWith(POSIX)("follows links to folders as a shell does, and not round a loop", () => {
  const root = fs.realpathSync(fs.mkdtempSync(`${os.tmpdir()}/envgate-`));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  for (const folder of ["envs/prod", "config"]) fs.mkdirSync(`${root}/${folder}`, { recursive: true });
  fs.writeFileSync(`${root}/envs/prod/notes`, "");
  fs.symlinkSync("../envs/prod", `${root}/config/prod`);
  fs.symlinkSync(".", `${root}/envs/prod/loop`);
  const host = { platform: process.platform, home: root, cwd: root, env: new Map() };
  for (const pattern of ["config/*/notes", "c*/prod/notes", "config/*/**/notes", "**/notes"])
    expect(pathsToHide(host, root, pattern), pattern).toEqual([`${root}/envs/prod/notes`]);
});
