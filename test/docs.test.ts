import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { filesUnder, makeWorld, ROOT } from "./support/world";

const pages = [path.join(ROOT, "README.md"), ...filesUnder(path.join(ROOT, "docs")).filter((it) => it.endsWith(".md"))];
const matches = (pattern) =>
  pages.flatMap((page) =>
    [...fs.readFileSync(page, "utf8").matchAll(pattern)].map(([, text]) => [path.relative(ROOT, page), text]),
  );

it.each(matches(/```toml\n(.*?)```/gs))("loads the example in %s (%#)", (_, example) => {
  const world = makeWorld();
  const name = /^# (projects\.d\/\S+|agent\.toml)/.exec(example)?.[1] ?? "config.toml";
  const file = world.write(`.config/envgate/${name}`, example);
  const flags = name === "agent.toml" ? ["--agent-config", file] : [];
  expect(world.envgate(["profile", "show", ...flags])).toMatchObject({ status: 0, stderr: "" });
});

it("links only to files that exist", () => {
  const links = matches(/\]\((?!https?:)([^)#]+)/g).map(([page, target]) => path.join(ROOT, page, "..", target));
  expect(links.filter((link) => !fs.existsSync(link))).toEqual([]);
});
