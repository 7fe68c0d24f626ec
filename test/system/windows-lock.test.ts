// The lock as Windows takes it, with the file system's refusals made up.
import fs from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { makeWorld } from "../support/world";

const refusal = (code, more = {}) => Object.assign(new Error(code), { code, ...more });

async function windowsLock(replacements = {}) {
  vi.resetModules();
  vi.doMock("node:fs", () => ({ ...fs, default: fs, ...replacements }));
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const module = await import("../../src/system/lock");
  platform.mockRestore();
  return { ...module, path: `${makeWorld().root}/lock` };
}

afterEach(() => vi.doUnmock("node:fs"));

it.each(["EBUSY", "EPERM", "ENOENT"])("is taken and released although deleting its draft gives %s", async (code) => {
  const unlinkSync = (file) => {
    if (file.endsWith(".tmp")) throw refusal(code);
    fs.unlinkSync(file);
  };
  const { lock, unlock, path } = await windowsLock({ unlinkSync });
  expect(lock(path, "the log")).toBe(false);
  expect(fs.readFileSync(path, "utf8")).toContain(`_${process.pid}_`);
  unlock(path);
  expect(fs.existsSync(path)).toBe(false);
});

it.each(["", "\0\0\0\0"])("is taken over from a power cut that left %j in it", async (content) => {
  const { lock, path } = await windowsLock();
  fs.writeFileSync(path, content);
  fs.utimesSync(path, 1, 1);
  expect(lock(path, "the log")).toBe(true);
  expect(fs.readFileSync(path, "utf8")).toContain(`_${process.pid}_`);
});

it("names what lies in its place, if that is no file", async () => {
  const { lock, path } = await windowsLock();
  fs.mkdirSync(path);
  expect(() => lock(path, "the log")).toThrow(`${path} is not a lock that envgate made.`);
});

it("pauses between attempts while its name is refused", async () => {
  let firstAttempt = 0;
  const linkSync = vi.fn((draft, dest) => {
    firstAttempt ||= Date.now();
    if (Date.now() - firstAttempt < 500) throw refusal("EPERM", { dest });
    fs.linkSync(draft, dest);
  });
  const { lock, path } = await windowsLock({ linkSync });
  expect(lock(path, "the log")).toBe(false);
  expect(linkSync.mock.calls.length).toBeLessThan(150);
});
