// Files go through the mask, are edited and moved as a model would do it, and are then read by their own parsers.
import { execFileSync } from "node:child_process";
import dotenv from "dotenv";
import fc from "fast-check";
import * as toml from "smol-toml";
import { expect, it } from "vitest";
import * as yaml from "yaml";
import { matcherOf, occurrencesIn, restoreText } from "../../src/protections/proxy/mask/restore";
import { maskerOf } from "./support";

const lines = (line) => (entries) => `${entries.map(([key, value]) => line(key, value)).join("\n")}\n`;

/** `write` puts correct quotes round a value. A mask has nothing to escape, so it serves for those too. */
const FORMATS = {
  ".env": { write: lines((key, value) => `${key}='${value}'`), parse: dotenv.parse, cannotHold: /'/ },
  "a.json": { write: (entries) => JSON.stringify(Object.fromEntries(entries), null, 1), parse: JSON.parse },
  "a.yml": { write: lines((key, value) => `${key}: ${JSON.stringify(value)}`), parse: yaml.parse },
  "b.yml": { write: lines((key, value) => `${key}: '${value.replaceAll("'", "''")}'`), parse: yaml.parse },
  "a.toml": { write: lines((key, value) => `${key} = ${JSON.stringify(value)}`), parse: toml.parse },
};

/** Ways to write a mask that would be wrong for most values. */
const CARELESS = {
  ".env.local": { write: lines((key, mask) => `${key}=${mask}`), parse: dotenv.parse },
  ".env.staging": { write: lines((key, mask) => `${key}="${mask}"`), parse: dotenv.parse },
  "c.yml": { write: lines((key, mask) => `${key}: ${mask} # moved`), parse: yaml.parse },
  "b.toml": { write: lines((key, mask) => `${key} = '${mask}'`), parse: toml.parse },
  ".env.db": {
    write: lines((key, mask) => `${key}=postgres://app:${mask}@db.test/app`),
    parse: (text) => mapValues(dotenv.parse(text), (url) => decodeURIComponent(new URL(url).password)),
  },
};

const mapValues = (table, change) => Object.fromEntries(Object.entries(table).map(([key, it]) => [key, change(it)]));

const value = fc
  .tuple(fc.string({ unit: fc.constantFrom(..."ab19XY!#$%&'\"\\/@:= é"), maxLength: 6 }), fc.uuid())
  .map(([odd, id]) => `Zq7${odd}${id.slice(0, 8)}${id.slice(-6)}`);
const values = fc.uniqueArray(value, { minLength: 1, maxLength: 4, selector: (it) => it.slice(-14, -6) });
const TARGETS = { ...FORMATS, ...CARELESS };

it("never loses or swaps a value, however the file is rewritten", () => {
  let [restoredCount, leftCount] = [0, 0];
  const [sources, targets] = [FORMATS, TARGETS].map((it) => fc.constantFrom(...Object.keys(it)));
  const property = fc.property(values, sources, targets, fc.boolean(), (secrets, source, target, isRenamed) => {
    fc.pre(!secrets.some((it) => FORMATS[source].cannotHold?.test(it)));
    const entries = secrets.map((it, index) => [`S${index}_PASSWORD`, it]);
    const original = FORMATS[source].write(entries);
    const masker = maskerOf(Object.fromEntries(entries));
    const seen = masker.text(original);
    const masks = Object.entries(FORMATS[source].parse(seen));
    for (const [, mask] of masks) expect(mask).toMatch(/^\[envgate:[^\]]+\]$/);
    const known = masks.map(([, mask]) => masker.valueOfTag(mask.slice(-9, -1)));
    const earlier = occurrencesIn(original, matcherOf(known));
    expect(restoreText(source, seen, masker.valueOfTag, earlier).text).toBe(original);

    const rename = (key) => (isRenamed ? `NEW_${key}` : key);
    const edited = masks.toReversed().map(([key, mask]) => [rename(key), mask]);
    for (const [key, mask] of edited) {
      const written = TARGETS[target].write([[key, mask]]);
      const { text, left } = restoreText(target, written, masker.valueOfTag, target === source ? earlier : {});
      const wanted = entries.find(([name]) => rename(name) === key)[1];
      if (left.length > 0) expect(text).toBe(written);
      else expect({ ...TARGETS[target].parse(text) }).toEqual({ [key]: wanted });
      leftCount += left.length;
      restoredCount += 1 - left.length;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
  expect(leftCount).toBeLessThan(restoredCount / 20);
});

it.skipIf(process.platform === "win32").each(["A=§", 'A="x§"', "A='§'"])("stays text in the shell's %s", (line) => {
  const secret = "Zq7$(exit 1)`x` '\"\\!9Kw4";
  const masker = maskerOf({ A: secret });
  const { text } = restoreText("a.sh", line.replace("§", masker.text(secret)), masker.valueOfTag, {});
  const printed = execFileSync("/bin/sh", ["-c", `${text}; printf %s "$A"`], { env: {}, encoding: "utf8" });
  expect(printed).toBe(line.includes("x§") ? `x${secret}` : secret);
});

it.each(["- A=§", "A: §", '- "A=§"'])("gives Compose the value in %s", (line) => {
  const masker = maskerOf({ A: "Pw1$x#y z" });
  const { text } = restoreText("compose.yml", line.replace("§", masker.text("Pw1$x#y z")), masker.valueOfTag, {});
  expect([["A=Pw1$$x#y z"], { A: "Pw1$$x#y z" }]).toContainEqual(yaml.parse(text));
});
