import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { appendEvent } from "../../src/protections/audit/append";
import { makeWorld, ROOT } from "../support/world";

export const DAY = 86_400_000;
/** About four records to a file. */
export const SMALL = { rotateBytes: 900, keepMs: 30 * DAY };

export const exitOf = (launch) => ({ launch, event: "exit", code: 0, signal: null }) as const;

/** A world, and its log with `records` records in it. */
export function makeLog(records = 0, limits = undefined) {
  const world = makeWorld();
  const folder = path.join(world.home, ".local/state/envgate/audit");
  const files = () =>
    fs
      .readdirSync(folder)
      .filter((name) => name.endsWith(".jsonl"))
      .sort()
      .map((name) => path.join(folder, name));
  const linesOf = (file) =>
    fs
      .readFileSync(file, "utf8")
      .split(/(?<=\n)/)
      .filter(Boolean);
  const log = {
    world,
    folder,
    active: path.join(folder, "audit.jsonl"),
    files,
    append: (event = exitOf("x"), durable = false) => appendEvent(folder, event, durable, limits),
    lines: () => files().flatMap(linesOf),
    records: () => log.lines().map((line) => JSON.parse(line)),
    rewrite: (file, change) => fs.writeFileSync(file, change(linesOf(file)).join("")),
    /** A script that has `appendEvent`, `lock`, `fs` and `folder`, for a process of its own. */
    program(body) {
      const contents = `import fs from "node:fs"; import { appendEvent } from "./append"; import { lock } from "../../system/lock";
        const folder = ${JSON.stringify(folder)}; ${body}`;
      const outfile = path.join(fs.mkdtempSync(`${world.tmp}/`), "writer.cjs");
      const stdin = { contents, resolveDir: path.join(ROOT, "src/protections/audit") };
      buildSync({ stdin, bundle: true, platform: "node", outfile });
      return outfile;
    },
  };
  for (let index = 1; index <= records; index++) log.append(exitOf(`launch-${index}`));
  return log;
}
