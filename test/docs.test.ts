import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { filesUnder, makeWorld, ROOT } from "./support/world";

const read = (file) => fs.readFileSync(path.join(ROOT, file), "utf8");

/** The files that these files and folders hold, relative to the repository and written with `/`. */
function filesOf(entries) {
  return entries
    .map((entry) => path.join(ROOT, entry))
    .flatMap((entry) => (fs.statSync(entry).isDirectory() ? filesUnder(entry) : [entry]))
    .map((file) => path.relative(ROOT, file).replaceAll(path.sep, "/"));
}

// npm adds the first three to every package. No page links into the build, which may not exist yet.
const published = JSON.parse(read("package.json")).files.filter((entry) => entry !== "dist");
const packaged = filesOf(["README.md", "LICENSE", "package.json", ...published]);
const pages = packaged.filter((file) => file.endsWith(".md"));

/** Each match of the pattern's first group, as `[file, text]`. */
const matches = (pattern, files = pages) =>
  files.flatMap((file) => [...read(file).matchAll(pattern)].map(([, text]) => [file, text]));

/** The anchors that GitHub makes of a page's headings. */
function anchorsOf(page) {
  const prose = read(page).replace(/```.*?```/gs, "");
  return [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function isInPackage(file, anchor) {
  return packaged.includes(file) && (anchor === undefined || anchorsOf(file).includes(anchor));
}

it.each(matches(/```toml\n(.*?)```/gs))("loads the example in %s (%#)", (_, example) => {
  const world = makeWorld();
  const name = /^# (projects\.d\/\S+|agent\.toml)/.exec(example)?.[1] ?? "config.toml";
  const file = world.write(`.config/envgate/${name}`, example);
  const flags = name === "agent.toml" ? ["--agent-config", file] : [];
  expect(world.envgate(["profile", "show", ...flags])).toMatchObject({ status: 0, stderr: "" });
});

it("links only to files and headings that are in the package", () => {
  const dead = matches(/\]\((?!https?:)([^)]+)\)/g).filter(([page, link]) => {
    const [target, anchor] = link.split("#");
    return !isInPackage(target ? path.posix.join(page, "..", target) : page, anchor);
  });
  expect(dead).toEqual([]);
});

it("has every page that the code names", () => {
  const mentions = matches(/\b(docs\/[\w-]+\.md(?:#[\w-]+)?)/g, filesOf(["src", "bin", "action.yml"]));
  expect(mentions).not.toEqual([]);
  expect(mentions.filter(([, mention]) => !isInPackage(...mention.split("#")))).toEqual([]);
});

it("lists every page in the README", () => {
  const readme = read("README.md");
  expect(pages.filter((page) => page !== "README.md" && !readme.includes(`](${page})`))).toEqual([]);
});
