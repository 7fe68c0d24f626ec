import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decideView } from "../../src/protections/sandbox/view/decide";
import { View } from "../../src/protections/sandbox/view/view";

const HOME = "/home/dev";
const PROJECT = `${HOME}/work/app`;

const file = (path, verdict, more = {}) => ({ path, real: path, readAs: path, verdict, source: "home", ...more });

const HOME_PATHS = [
  { path: `${HOME}/work`, kind: "unrelated" },
  { path: `${HOME}/dotfiles`, kind: "unrelated" },
  { path: `${HOME}/.gnupg`, kind: "private" },
  { path: `${HOME}/.netrc`, kind: "missing" },
];

function viewOf({ settings = {}, paths = HOME_PATHS, agent, isGuard = true, ...input } = {}) {
  const rules = decideView({
    system: ["/usr", "/opt"],
    homes: [HOME],
    roots: [PROJECT],
    settings: { read: [], write: [], hide: [], ...settings },
    searched: [`${HOME}/work`, `${HOME}/dotfiles`],
    alwaysHidden: [`${HOME}/.cache/envgate`],
    guard: isGuard ? { home: HOME, paths, agent } : undefined,
    files: [],
    copyOf: ({ verdict }) =>
      ({ mixed: { action: "redact" }, clean: isGuard ? { action: "copy" } : undefined })[verdict],
    programs: [],
    startupFiles: [],
    moreHidden: [],
    readOnly: [],
    links: [],
    ...input,
  });
  const view = new View(rules);
  return Object.assign((path) => view.ruleAt(path)?.action, { view, rules });
}

describe("the guard", () => {
  it("shows the home and the project, and hides what the inventory lists", () => {
    const at = viewOf({
      files: [
        file(`${HOME}/.aws/credentials`, "secret"),
        file(`${HOME}/.npmrc`, "mixed"),
        file(`${PROJECT}/big.json`, "unsearchable", { source: "project" }),
        file(`${PROJECT}/.env`, "clean", { source: "project" }),
      ],
    });
    const expected = {
      [`${HOME}/.aws/config`]: "overlay",
      [`${HOME}/.aws/credentials`]: "hide",
      [`${HOME}/.npmrc`]: "redact",
      [`${HOME}/.gnupg/key`]: "hide",
      [`${HOME}/.netrc`]: "hide",
      [`${HOME}/.cache/envgate/a`]: "hide",
      [`${HOME}/work/other`]: "hide",
      [`${PROJECT}/a`]: "write",
      [`${PROJECT}/.env`]: "write",
      [`${PROJECT}/big.json`]: "hide",
      "/usr/bin": "read",
      "/srv": undefined,
    };
    expect(Object.fromEntries(Object.keys(expected).map((path) => [path, at(path)]))).toEqual(expected);
    expect(at.view.ruleAt(`${HOME}/work`).refuses).toBe("writes");
  });

  it.each(["read", "write"])("obeys sandbox.%s on the folder above the project", (key) => {
    const at = viewOf({ settings: { [key]: [`${HOME}/work`] } });
    expect([at(`${HOME}/work/lib/a`), at(`${PROJECT}/a`)]).toEqual([key, "write"]);
  });

  it("shows a named program's folder as it is, and keeps the secrets of a named repository covered", () => {
    const linked = file(`${HOME}/.bashrc`, "mixed", { real: `${HOME}/dotfiles/bashrc` });
    const at = viewOf({
      settings: { read: [`${HOME}/.kube`, `${HOME}/dotfiles`] },
      files: [file(`${HOME}/.kube/config`, "mixed"), linked],
    });
    expect([`${HOME}/.kube/config`, linked.path, linked.real].map(at)).toEqual(["read", "redact", "redact"]);
  });

  it.each([
    ["read", "/home"],
    ["write", "/home"],
    ["read", HOME],
    ["write", HOME],
  ])("keeps the home's secrets covered with sandbox.%s on %s", (key, folder) => {
    const files = [file(`${HOME}/.aws/credentials`, "secret"), file(`${HOME}/.npmrc`, "mixed")];
    const at = viewOf({ settings: { [key]: [folder] }, files });
    expect([...files.map(({ path }) => path), `${HOME}/.gnupg/key`].map(at)).toEqual(["hide", "redact", "hide"]);
  });

  it("leaves no copy and no name in a hidden folder, but covers what a folder named inside it shows", () => {
    const files = [file(`${HOME}/.aws/credentials`, "secret"), file(`${HOME}/.aws/config`, "mixed")];
    const { rules } = viewOf({ settings: { hide: [`${HOME}/.aws`] }, files });
    expect(rules.filter(({ path }) => path.includes(".aws"))).toMatchObject([{ path: `${HOME}/.aws`, action: "hide" }]);
    const inner = file(`${HOME}/dotfiles/out/.npmrc`, "mixed");
    const settings = { hide: [`${HOME}/dotfiles`], write: [`${HOME}/dotfiles/out`] };
    expect(viewOf({ settings, searched: settings.write, files: [inner] })(inner.path)).toBe("redact");
  });

  it("replaces a link into a hidden folder by a copy, unless the user hides its target", () => {
    const link = file(`${HOME}/.vimrc`, "clean", { real: `${HOME}/dotfiles/vimrc` });
    expect([link.path, link.real].map(viewOf({ files: [link] }))).toEqual(["copy", "hide"]);
    expect(viewOf({ files: [link], settings: { hide: [link.real] } })(link.path)).toBe("hide");
  });

  it("opens nothing through a link that was planted in the project", () => {
    const planted = (real) => file(`${PROJECT}/.npmrc`, "mixed", { real, source: "project" });
    const targets = [`${HOME}/work/other/notes`, `${HOME}/.aws/credentials`];
    const at = viewOf({ files: [file(targets[1], "secret"), ...targets.map(planted)] });
    expect(targets.map(at)).toEqual(["hide", "hide"]);
  });

  it("covers a credential of a toolchain that was moved into a system folder", () => {
    expect(viewOf({ files: [file("/opt/cargo/credentials.toml", "secret")] })("/opt/cargo/credentials.toml")).toBe(
      "hide",
    );
  });

  it("includes the agent's own folders, but for those that the user hides", () => {
    const own = `${HOME}/.agent`;
    const agent = {
      inOverlay: [
        { path: `${own}/projects`, action: "hide" },
        { path: `${own}/settings.json`, action: "redact" },
      ],
      folders: [own],
      mounted: [{ path: `${own}/projects/app`, action: "write" }],
    };
    const paths = [`${own}/projects/other`, `${own}/projects/app/a`, `${own}/settings.json`];
    expect(paths.map(viewOf({ agent }))).toEqual(["hide", "write", "redact"]);
    expect(paths.map(viewOf({ agent, settings: { hide: [own] } }))).toEqual(["hide", "hide", "hide"]);
  });
});

it("gives the sandbox nothing of the home but what programs need, and no .env file", () => {
  const at = viewOf({
    isGuard: false,
    programs: [`${HOME}/.nvm`, HOME],
    files: [file(`${PROJECT}/.env`, "clean", { source: "project" })],
  });
  expect([`${HOME}/.bashrc`, `${HOME}/.nvm/node`, `${PROJECT}/.env`].map(at)).toEqual([undefined, "read", "hide"]);
});

it("hides the home from the sandbox when a folder above it is shown, but not when it is named itself", () => {
  const paths = [`${HOME}/.aws/credentials`, "/home/shared/a", `${PROJECT}/a`];
  expect(paths.map(viewOf({ isGuard: false, settings: { read: ["/home"] } }))).toEqual(["hide", "read", "write"]);
  expect(viewOf({ isGuard: false, settings: { read: [HOME] } })(`${HOME}/a`)).toBe("read");
});

it("pins each folder above a read-only file, and locks a hidden folder of the project", () => {
  const { view } = viewOf({ readOnly: [`${PROJECT}/a/b/hook`], settings: { hide: [`${PROJECT}/keys`] } });
  expect(["a", "a/b", "a/b/hook", "keys"].map((name) => view.ruleAt(`${PROJECT}/${name}`))).toMatchObject([
    { action: "pin" },
    { action: "pin" },
    { action: "read" },
    { action: "hide", refuses: "entry" },
  ]);
});

it("never lets the command read a secret file or a hidden path that the settings do not name", () => {
  const folders = [`${HOME}/.config`, `${HOME}/.config/tool`, `${HOME}/dotfiles`, `${PROJECT}/config`, "/opt/tool"];
  const some = fc.subarray(folders);
  const secret = fc.record({
    folder: fc.constantFrom(...folders),
    verdict: fc.constantFrom("secret", "mixed", "unsearchable"),
  });
  const inputs = fc.record({
    programs: some,
    searched: some,
    hide: some,
    secrets: fc.array(secret),
    isGuard: fc.boolean(),
  });
  fc.assert(
    fc.property(inputs, ({ programs, searched, hide, secrets, isGuard }) => {
      const files = secrets.map(({ folder, verdict }) => file(`${folder}/${verdict}`, verdict));
      const paths = [
        ...HOME_PATHS.filter((it) => !searched.includes(it.path)),
        ...searched.map((path) => ({ path, kind: "searched" })),
      ];
      const { view } = viewOf({ programs, paths, files, isGuard, settings: { hide } });
      const closed = [...files.map(({ real }) => real), ...hide.map((folder) => `${folder}/any`)];
      expect(closed.filter((path) => view.canRead(path))).toEqual([]);
      expect(view.canWrite(`${PROJECT}/a`)).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});
