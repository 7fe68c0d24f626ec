import fs from "node:fs";
import path from "node:path";
import { describe, expect } from "vitest";
import { itWith, LINUX, NODE_24, ROOT_USER, SANDBOX } from "../support/extras";
import { BIN, makeWorld, ROOT } from "../support/world";

interface Row {
  title: string;
  node?: string;
  /** Options of `envgate run`. */
  flags?: string[];
  /** Launch as this user, which takes root. */
  user?: string;
  /** As for `itWith`. */
  needs?: unknown[];
}

const ROWS: Row[] = [
  { title: "on this Node" },
  { title: "on Node 24", node: NODE_24 },
  { title: "when isolated", flags: ["-p", "isolated"] },
  { title: "when sandboxed", flags: ["-p", "sandboxed"], needs: [SANDBOX] },
  { title: "when sandboxed as an ordinary user", flags: ["-p", "sandboxed"], user: "nobody", needs: [SANDBOX] },
  { title: "when guarded as an ordinary user", flags: ["--guard"], user: "nobody", needs: [SANDBOX] },
];

const PYTHON = "/usr/bin/python3";
const SCRIPT = path.join(import.meta.dirname, "launcher/checks.py");
const CHECKS = fs.readFileSync(SCRIPT, "utf8").match(/(?<=^def check_)\w+/gm);

/** The clone and Node may lie in a home that another user cannot enter. */
function readableCopy(world, node) {
  const copy = (from, to) => fs.cpSync(from, path.join(world.root, to), { recursive: true, dereference: true });
  for (const entry of ["bin", "dist", "package.json"]) copy(path.join(ROOT, entry), `envgate/${entry}`);
  copy(node, "node");
  world.exec("chmod", ["-R", "a+rX", world.root]);
  return [path.join(world.root, "node"), path.join(world.root, "envgate/bin/envgate.js")];
}

for (const { title, node = process.execPath, flags = [], user, needs = [] } of ROWS) {
  describe(`run is as if no launcher were there, ${title}`, () => {
    const it = itWith(LINUX, PYTHON, "/bin/bash", node, ...(user ? [ROOT_USER] : []), ...needs);
    for (const check of CHECKS) {
      it(check.replaceAll("_", " "), () => {
        const world = makeWorld({ TMPDIR: "/tmp" });
        const envgate = user ? readableCopy(world, node) : [node, BIN];
        const launcher = [...envgate, "run", "--pass", "STRESS_*", ...flags, "--"];
        const result = world.exec(PYTHON, ["-B", SCRIPT, ...(user ? ["--user", user] : []), check, "--", ...launcher]);
        expect(result.stdout, result.stderr).toBe("passed\n");
      });
    }
  });
}
