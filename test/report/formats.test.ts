import fs from "node:fs";
import path from "node:path";
import Ajv from "ajv/dist/2020";
import addFormats from "ajv-formats";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { failed, passed, skipped, warned } from "../../src/report/check";
import { toGithub } from "../../src/report/formats/github";
import { toJunit } from "../../src/report/formats/junit";
import { toSarif } from "../../src/report/formats/sarif";
import { itWith } from "../support/extras";
import { makeWorld, ROOT } from "../support/world";

const report = {
  root: "/repo",
  configFile: "/repo/ci/envgate.toml",
  warningsFail: false,
  checks: [
    { id: "a.pass", ...passed("fine", "", [{ message: "granted", variable: "GH_TOKEN" }]) },
    { id: "a.skip", ...skipped("not asked for") },
    { id: "a.warn", ...warned("readable", "Move it.", [{ message: "a key", file: "/home/me/.netrc" }]) },
    { id: "a.bare", ...failed("no command", "Install it.") },
    {
      id: "a.leak",
      ...failed("leaked", "Rotate it.", [{ message: "plain", variable: "GH_TOKEN", file: "/repo/a b,c.log", line: 7 }]),
    },
  ],
};

const HOSTILE =
  "\u001b[2J\u009b\u202e\0\uffff\ud800</failure>]]>&x;\"'\r\n::error::x%0A ##[error]y [a](b) {0} ^|\\,line=9";

const holding = (text) => ({
  root: `/repo${text}`,
  configFile: undefined,
  warningsFail: false,
  checks: [failed, warned, skipped].map((verdict, index) => ({
    id: `check.${index}`,
    ...verdict(text, text, [
      { message: `m${text}`, variable: text, file: `/repo${text}/in${text}`, line: 1 },
      { message: `m${text}`, file: `/out${text}` },
    ]),
  })),
});

it.each([toSarif, toJunit, toGithub])(
  "%o lets through no control character and no stray workflow command",
  (format) => {
    const text = format(holding(HOSTILE));
    expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}]|##\[/u);
    expect(text.match(/^\s*::/gm) ?? []).toHaveLength(format === toGithub ? 4 : 0);
  },
);

describe("SARIF", () => {
  // The OASIS schema, as Microsoft's SARIF SDK ships it (in JSON Schema 2020-12).
  const file = path.join(ROOT, "node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json");
  const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }));
  const validate = ajv.compile(JSON.parse(fs.readFileSync(file, "utf8")));
  const faultsIn = (log) => (validate(log) ? [] : validate.errors);
  const resultsOf = (it) => JSON.parse(toSarif(it)).runs[0].results;

  it("validates against the official schema, whatever the names hold", () => {
    for (const it of [report, { ...report, checks: [] }, holding(HOSTILE)]) {
      expect(faultsIn(JSON.parse(toSarif(it)))).toEqual([]);
    }
    const texts = fc.oneof(fc.string(), fc.string({ unit: "binary" }));
    fc.assert(fc.property(texts, (text) => void expect(faultsIn(JSON.parse(toSarif(holding(text))))).toEqual([])));
    expect(faultsIn({ version: "2.1.0", runs: [{}] })).not.toEqual([]);
  });

  it("gives each problem a location", () => {
    const rows = resultsOf(report).map(({ ruleId, level, locations: [{ physicalLocation: place }] }) => [
      ruleId,
      level,
      place.artifactLocation.uri,
      place.region.startLine,
    ]);
    expect(rows).toEqual([
      ["a.warn", "warning", "file:///home/me/.netrc", 1],
      ["a.bare", "error", "ci/envgate.toml", 1],
      ["a.leak", "error", "a%20b%2Cc.log", 7],
    ]);
    const [, bare] = resultsOf({ ...report, configFile: undefined, standIn: `${report.root}/README.md` });
    expect(bare.locations[0].physicalLocation.artifactLocation.uri).toBe("README.md");
  });

  it("has what code scanning needs for a security alert", () => {
    const checks = report.checks.slice(-1).map((check) => ({ ...check, id: "leak.artefacts" }));
    const [{ tool, results }] = JSON.parse(toSarif({ ...report, checks })).runs;
    expect(tool.driver.rules[0]).toMatchObject({
      fullDescription: { text: expect.stringContaining("leak.artefacts") },
      help: { text: expect.stringContaining("Rotate") },
      properties: { "security-severity": "9.0" },
    });
    const { region } = results[0].locations[0].physicalLocation;
    expect(region).toEqual({ startLine: 7, startColumn: 1, endLine: 7, endColumn: 2 });
  });

  it("gives each finding its own fingerprint, which outlasts a change of line or folder", () => {
    const fingerprints = (root, lines) => {
      const findings = lines.map((line) => ({ message: `a.log:${line}`, file: `${root}/a.log`, line }));
      const checks = [{ id: "a", ...failed("leaked", "", findings) }];
      return resultsOf({ ...report, root, checks }).map((it) => it.partialFingerprints.primaryLocationLineHash);
    };
    expect(new Set(fingerprints("/a", [1, 2])).size).toBe(2);
    expect(fingerprints("/a", [1, 2])).toEqual(fingerprints("/b", [5, 9]));
  });

  it("keeps a name from becoming a link or a placeholder", () => {
    const [{ message }] = resultsOf({ ...report, checks: [{ id: "a", ...failed("\\[a](b) {0}") }] });
    expect(message.text).toBe("\\\\\\[a\\](b) {{0}}");
  });
});

describe("JUnit", () => {
  function query(it, xpath) {
    const { stdout, stderr } = makeWorld().exec("xmllint", ["--xpath", xpath, "-"], { input: toJunit(it) });
    expect(stderr).toBe("");
    return stdout.trim();
  }

  itWith("xmllint")("has a case for each check, and fails a warning only when warnings fail", () => {
    const counts = "concat(count(//testcase), count(//skipped), count(//failure), //testsuite/@failures)";
    expect(query(report, counts)).toBe("5222");
    expect(query(report, "string(//*[@name='a.warn']/skipped)")).toContain("warn: readable");
    expect(query({ ...report, warningsFail: true }, counts)).toBe("5133");
    expect(query(report, "string(//*[@name='a.leak']/failure)")).toBe(
      "leaked\na b,c.log:7: GH_TOKEN: plain\nRotate it.",
    );
  });

  itWith("xmllint")("keeps markup as text", () => {
    expect(query(holding(HOSTILE), "count(//*)")).toBe("9");
    expect(query(holding(HOSTILE), "string(//failure/@message)")).toContain("</failure>]]>&x;\"'");
  });
});

describe("GitHub annotations", () => {
  it("marks the files of the repository, and names the others", () => {
    expect(toGithub(report).split("\n")).toEqual([
      "::warning title=envgate a.warn::/home/me/.netrc: a key%0Areadable%0AMove it.",
      "::error title=envgate a.bare,file=ci/envgate.toml::no command%0AInstall it.",
      "::error title=envgate a.leak,file=a b%2Cc.log,line=7::a b,c.log:7: GH_TOKEN: plain%0Aleaked%0ARotate it.",
      "envgate doctor: 2 fail, 1 warn, 1 pass, 1 skip",
      "",
    ]);
  });

  it("does not repeat what a message already says", () => {
    const finding = { message: "~/repo/.env:2: GH_TOKEN", variable: "GH_TOKEN", file: "/repo/.env", line: 2 };
    const checks = [{ id: "a", ...warned("readable", "", [finding]) }];
    expect(toGithub({ ...report, checks })).toContain("line=2::~/repo/.env:2: GH_TOKEN%0A");
  });

  it("lets no name add a property or a line", () => {
    const [first] = toGithub(holding(HOSTILE)).split("\n");
    expect(first).toMatch(/^::error title=envgate check\.0,file=[^,:]+,line=1::/);
    // The finding, the summary, and the two lines of the remedy, which alone may have several.
    expect(first.match(/%0A/g)).toHaveLength(3);
  });
});

it.each([
  [toSarif, "Run this:\\nenvgate setup"],
  [toJunit, "Run this:\nenvgate setup"],
  [toGithub, "Run this:%0Aenvgate setup"],
])("%o gives a remedy's command a line of its own", (format, expected) => {
  const checks = [{ id: "a.warn", ...warned("readable", "Run this:\nenvgate setup") }];
  expect(format({ ...report, checks })).toContain(expected);
});
