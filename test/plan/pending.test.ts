import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { mergeIntoReal } from "../../src/protections/sandbox/pending/merge";
import { mergeSettings } from "../../src/protections/sandbox/pending/merge-settings";
import { type NewChange, PendingStore } from "../../src/protections/sandbox/pending/store";
import { fake } from "../support/world";

const HELD = "withheld-by-envgate";

describe("merging settings by key", () => {
  it.each([
    ["adds beside the user's key", {}, { a: 1 }, { b: 2 }, { a: 1, b: 2 }, []],
    ["keeps the user's newer value", { a: 1 }, { a: 2 }, { a: 3 }, { a: 3 }, ["a"]],
    ["joins two edits of a list", { a: [1, 2] }, { a: [2, 3] }, { a: [1, 2, 4] }, { a: [2, 4, 3] }, []],
    ["restores a secret in a list", { a: [HELD] }, { a: ["-v", HELD] }, { a: ["s"] }, { a: ["-v", "s"] }, []],
    ["keeps a table with a secret", { a: { k: HELD } }, {}, { a: { k: "s" } }, { a: { k: "s" } }, ["a"]],
    ["keeps what the agent never saw", { a: { b: 1 } }, {}, { a: { b: 1, c: 2 } }, { a: { b: 1, c: 2 } }, ["a"]],
    ["leaves out a table that the user removed", { a: { b: 1 } }, { a: { b: 2 } }, {}, {}, ["a"]],
  ])("%s", (_, base, edited, current, settings, refused) => {
    expect(mergeSettings({ base, edited, current }, "secrets")).toEqual({ settings, refused });
  });

  it("keeps the comments and the secret of a TOML file", () => {
    const real = `# mine\nmodel = "a"\n\n[server]\napi_token = "${fake("Zq7")}"\n`;
    const base = real.replace(fake("Zq7"), HELD);
    const [edited, current] = [Buffer.from(base.replace('"a"', '"b"')), Buffer.from(real)];
    const { content } = mergeIntoReal("/h/config.toml", { base: Buffer.from(base), edited, current });
    expect(content.toString()).toBe(real.replace('"a"', '"b"'));
  });
});

describe.skipIf(process.platform === "win32")("the store", () => {
  function storeOf(bytes: number): PendingStore {
    const state = fs.mkdtempSync(path.join(os.tmpdir(), "eg-pending-"));
    onTestFinished(() => fs.rmSync(state, { recursive: true }));
    return new PendingStore(state, "/project", { bytes, changes: 10 });
  }
  const file = (name: string, text: string): NewChange => ({
    path: `/home/${name}`,
    kind: "file",
    content: Buffer.from(text),
    real: { kind: "missing" },
    canRun: false,
  });
  const texts = (store: PendingStore) => store.list().map((change) => store.read(change)?.toString());

  it("keeps a newer version when an older one is removed", () => {
    const store = storeOf(100);
    const older = store.add([file("a", "1")]);
    store.add([file("a", "2")]);
    store.remove(older);
    expect(texts(store)).toEqual(["2"]);
  });

  it("is unchanged by an addition that fails", () => {
    const store = storeOf(100);
    store.add([file("a", "1")]);
    expect(() => store.add([file("a", "2"), { ...file("b", ""), moveFrom: "/nowhere" }])).toThrow("/home/a, /home/b");
    expect(texts(store)).toEqual(["1"]);
  });

  it("puts what is over the limit beside the rest", () => {
    const store = storeOf(4);
    store.add([file("a", "1"), file("b", "too large")]);
    expect(texts(store)).toEqual(["1"]);
    const [beside = ""] = fs.readdirSync(store.folder).filter((name) => name.startsWith("over-limit"));
    expect(fs.readFileSync(path.join(store.folder, beside, "home/b"), "utf8")).toBe("too large");
  });
});
