import { generateKeyPairSync } from "node:crypto";
import { describe, expect, it } from "vitest";
import { redactFile, secretsInFile } from "../../src/credentials/content";
import { secretsInText } from "../../src/credentials/content/text";
import { locateTokens } from "../../src/policy/detect/tokens";
import { MARKED_SHAPES, SHAPES } from "../../src/policy/detect/vendors";
import { base64, HARMLESS, PLACES, valuesFor } from "./places";

const { some, PASSWORD, GITHUB } = valuesFor(0);

/** The text with «» around each secret that is found. */
const marked = (text: string): string =>
  secretsInText(text).reduceRight(
    (rest, { start, end }) => `${rest.slice(0, start)}«${rest.slice(start, end)}»${rest.slice(end)}`,
    text,
  );

const unmarked = (text: string): string => text.replace(/[«»]/g, "");

function filled(place: string, seed: number): string {
  const values: Record<string, unknown> = valuesFor(seed);
  return place.replace(/«([A-Z_]+)»/g, (_, kind) => `«${values[kind]}»`).replaceAll("»«", "");
}

const eachLine = (prefix: (line: number) => string) => (text: string) =>
  text.replace(/[^\n]+/g, (line, at) => prefix(text.slice(0, at).split("\n").length) + line);

const SHOWN = {
  "as it is": (text: string) => text,
  "with CRLF": (text: string) => text.replaceAll("\n", "\r\n"),
  "by cat -n": eachLine((line) => `${String(line).padStart(6)}\t`),
  "by Claude": eachLine((line) => `${String(line).padStart(6)}→`),
  "by OpenCode": eachLine((line) => `${line}: `),
  "by grep": eachLine((line) => `conf/a.txt:${line}:`),
  "as added lines": (text: string) => `@@ -0,0 +1 @@\n${eachLine(() => "+")(text)}`,
  "in colour": (text: string) => text.replace(/[^\n]+/g, "\x1b[32m$&\x1b[m"),
};

const words = (text: string): string[] => text.split(" ");

const isLone = (place: string): boolean => /^«\w+»\n$/.test(place);

describe("a text", () => {
  it.each(PLACES)("gives up exactly its secrets, however it is shown: %s", (_, place) => {
    for (const [seed, [how, show]] of Object.entries(SHOWN).entries()) {
      const expected = show(filled(place, seed));
      if (!isLone(place) || !/grep|added/.test(how)) expect(marked(unmarked(expected)), how).toBe(expected);
    }
  });

  it.each(HARMLESS)("is left alone: %s", (path, text) => {
    for (const show of Object.values(SHOWN)) expect(marked(show(text))).toBe(show(text));
    expect(secretsInFile(path, text)).toEqual([]);
  });
});

it.each(PLACES.filter(([path]) => !path.startsWith("$")))("a file's copy loses only its secrets: %s", (path, place) => {
  const text = filled(place, 1);
  const copy = redactFile(path, unmarked(text), []);
  const standIns = new RegExp(`withheld-by-envgate|${base64("withheld-by-envgate").slice(0, 24)}[\\w=]*`, "g");
  expect(copy?.replace(standIns, "«»")).toBe(text.replace(/«[^»]*»/g, "«»"));
});

it("leaves a test's own password in source code, and a remote database's stock password in none", () => {
  expect(secretsInFile("tests/test_login.py", 'PASSWORD = "correct-horse-1"\n')).toEqual([]);
  const remote = "production:\n  adapter: postgresql\n  host: db.h.test\n  password: postgres\n";
  expect(secretsInFile("config/database.yml", remote)).toEqual([{ name: "password", value: "postgres" }]);
});

it.each([
  "Exit code: 0\nWall time: 0.1 seconds\nOutput:\n«PASSWORD»\n",
  "Output: «PASSWORD»\nProcess Group PGID: 12",
  '{"output":"«PASSWORD»\\n","metadata":{"exit_code":0}}',
  "<content>\n1: «HUMAN»\n\n(End of file - total 1 lines)\n</content>",
])("finds a lone token inside an agent's report of a command: %j", (place) => {
  expect(marked(unmarked(filled(place, 1)))).toBe(filled(place, 1));
});

describe.each(["[envgate:DB_PASSWORD#k3v9x0qa]", "[envgate:~/.aws/credentials:key#0a1b2c3d]", "withheld-by-envgate"])(
  "no part of %s is a secret",
  (mask) => {
    it("in any place where a secret was", () => {
      for (const [path, place] of PLACES) {
        const text = place.replace(/«[^»]*»/g, mask);
        expect(secretsInText(text), path).toEqual([]);
        if (!path.startsWith("$")) expect(secretsInFile(path, text), path).toEqual([]);
      }
    });

    it.each(words(".env .envrc .npmrc secrets.yml compose.yaml a.toml a.ini a.properties token.txt"))(
      "in %s",
      (path) => {
        for (const head of ["", "DB_PASSWORD: ", "DB_PASSWORD=", "_authToken=", "a:\n  - TOKEN=", "password = ab"])
          expect(secretsInFile(path, `${head}${mask}\n`), head).toEqual([]);
      },
    );

    it("but a secret beside it is", () => {
      expect(secretsInFile(".env", `API_KEYS="${mask},${PASSWORD}"\n`)).toEqual([
        { name: "API_KEYS", value: PASSWORD },
      ]);
    });
  },
);

it("describes each secret", () => {
  const google = `${"AIza"}${some(35)}`;
  const text = `é😀 {"db_password": "a\\"${PASSWORD}", "GH": "${GITHUB}", "apiKey": "${google}"}`;
  expect(secretsInText(text)).toMatchObject([
    { value: `a"${PASSWORD}`, name: "db_password", kind: "password", evidence: "name", isOftenPublic: false },
    { value: GITHUB, kind: "github-token", evidence: "shape", isOftenPublic: false },
    { value: google, name: "apiKey", evidence: "shape", isOftenPublic: true },
  ]);
});

describe("a private key", () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
  const pem = String(privateKey.export({ type: "pkcs8", format: "pem" })).trim();
  const lines = pem.replace(/^[^-].*/gm, "«$&»");

  it("is one secret, also in JSON and in base64", () => {
    for (const written of [pem, JSON.stringify(pem).slice(1, -1), base64(pem)])
      expect(marked(`a: "${written}"`)).toBe(`a: "«${written}»"`);
    expect(secretsInText(JSON.stringify(pem))).toMatchObject([{ value: pem, kind: "private-key" }]);
  });

  it.each(Object.entries(SHOWN).slice(2, -1))("keeps its prefixes when shown %s", (_, show) => {
    expect(marked(show(pem))).toBe(show(lines));
  });

  it("is found without its start or its end", () => {
    for (const part of [lines.split("\n").slice(0, 5), lines.split("\n").slice(-6)].map((it) => it.join("\n")))
      expect(marked(unmarked(part))).toBe(part);
  });
});

it("knows a token's vendor and place", () => {
  const tokens = {
    azure: `${some(3)}8Q~${some(34)}`,
    terraform: `${some(14)}.atlasv1.${some(67)}`,
    telegram: `123456789:AA${some(33)}`,
    mailchimp: `${some(32, "0123456789abcdef")}-us12`,
    doppler: `${"dp"}.st.prd.${some(43)}`,
    notion: `${"secret"}_${some(43)}`,
    github: GITHUB,
  };
  for (const [vendor, value] of Object.entries(tokens))
    for (const before of ["see ", "a\\n", "t%3D"])
      expect(locateTokens(`${before}${value}, then`)).toEqual([
        { vendor, value, start: before.length, end: before.length + value.length },
      ]);
});

it("has a valid row for each vendor", () => {
  for (const [, prefixes, rest] of SHAPES) {
    expect(prefixes).toMatch(/^[A-Za-z\d]\S{2,}( [A-Za-z\d]\S{2,})*$/);
    expect(new RegExp(`^(?:${rest})`).test("word")).toBe(false);
  }
  for (const [, , before, after] of MARKED_SHAPES) expect(new RegExp(before + after).test("word")).toBe(false);
});

// Each would take minutes if a search went to the end of the text from every repetition.
it.each([
  ..."a - \" ' \\ : = @ 1 key pass= password: token, sk- eyJ -eyJ :// ://a: Q~ -us A= key| LS0tLS1CRUdJT".split(" "),
  " ",
  "\n",
  " -p",
  'password="',
  'password=\\"',
  "password=aB3dE6gH9j",
  "name: token\n",
  "token:\n",
  "a,password\n",
  "cookie: a=",
  "cookie=$",
  "://hook/",
  "kind: Secret\ndata:\n",
  "-----BEGIN PRIVATE KEY-----",
  "-----END PRIVATE KEY-----",
  "Private-Lines: 1\n",
  "\x1b[0m",
])("searches a long run of %j", (unit) => {
  const run = unit.repeat(/pass|key/.test(unit) ? 10_000 : 300_000 / unit.length);
  for (const before of ["", "password=", `-----BEGIN PRIVATE KEY-----\n1\t${some(64)}\n`, "a,token\n"])
    expect(secretsInText(`${before}${run}\n${GITHUB}\n`).at(-1)?.value).toContain(GITHUB);
});

it.each(["eyJ", "hf_", "hvs.", "token=", '"kty","d":"'])("searches one word of 10 MB after %s", (start) => {
  expect(secretsInText(`${start}${"aB3d".repeat(2_500_000)}\n${GITHUB}`).at(-1)?.value).toBe(GITHUB);
});
