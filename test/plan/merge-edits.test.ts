// The edits of a redacted copy reach the real file, and no secret is lost, swapped or exposed.
import fc from "fast-check";
import { expect, it } from "vitest";
import { redactFile } from "../../src/credentials/content";
import { WITHHELD as W } from "../../src/policy/detect/redact";
import { mergeEdits } from "../../src/protections/sandbox/edits/merge";

const [A, B, C] = ["Aq", "Bw", "Ce"].map((start) => `${start}7mVt2${start}LxR9p${start}4Zk`);

function merge(name, real, edit, current = real, keep = []) {
  const readAs = `/project/${name}`;
  const base = redactFile(readAs, real, keep);
  const versions = { base: Buffer.from(base), edited: Buffer.from(edit(base)), current: Buffer.from(current) };
  const { content, problems } = mergeEdits({ readAs, keep }, versions);
  const text = content.toString();
  for (const secret of [A, B, C]) expect(redactFile(readAs, text, keep) + problems).not.toContain(secret);
  return { text, problems };
}

const swap = (from, to) => (text) => text.replace(from, to);
const reversed = (separator) => (text) => text.split(separator).reverse().join(separator);
const ENV = `PORT=1\nAPI_TOKEN=${A}\nDATABASE_URL=postgres://app:${B}@db.internal:5432/app\nDEBUG=0\n`;
const YAML = `dev:\n  pool: 1\n  password: ${A}\n\nprod:\n  pool: 2\n  password: ${B}`;
const LIST = `- name: one\n  password: ${A}\n\n- name: two\n  password: ${B}`;
const JSON_FILE = `{\n  "a": {\n    "password": "${A}"\n  },\n  "b": {\n    "password": 73519046\n  }\n}\n`;

it.each([
  ["a setting", ".env", ENV, swap("PORT=1", "PORT=2")],
  ["reordered lines", ".env", ENV, reversed("\n")],
  ["export, indentation and a comment", ".env", ENV, swap(/API_TOKEN.*/, "  export $& # live")],
  ["added quotes", ".env", ENV, swap(/(API_TOKEN=)(.*)/, '$1"$2"')],
  ["a URL's port and database", ".env", ENV, swap("5432/app", "5433/test")],
  ["a line made a comment", ".env", ENV, swap("API_TOKEN", "# API_TOKEN")],
  ["a repeated key", ".env", `# one\nA_TOKEN=${A}\n\n# two\nA_TOKEN=${B}`, reversed("\n\n")],
  ["a secret repeated under a plain key", ".env", `A_TOKEN=${A}\nNOTE=see ${A} here`, reversed("\n")],
  ["reordered tables", "database.yml", YAML, reversed("\n\n")],
  ["other indentation", "database.yml", YAML, swap(/ {2}/g, "    ")],
  ["reordered list items", "secrets.yml", LIST, reversed("\n\n")],
  ["a new list item", "secrets.yml", LIST, (text) => `- name: new\n  port: 1\n${text}`],
  ["sections", "a.ini", `[one]\npassword = ${A}\n\n[two]\npassword = ${B}`, reversed("\n\n")],
  ["a table's anchor", "database.yml", YAML, swap("dev:", "dev: &shared")],
  ["an element's attribute", "secrets.xml", `<db pool="1">\n <password>${A}</password>\n</db>`, swap('"1"', '"2"')],
  ["JSON with a number", "secrets.json", JSON_FILE, swap(/("password": .*)/g, '$1,\n    "port": 1')],
  ["JSON on one line", "secrets.json", `{"a":{"token":"${A}"},"b":{"token":"${B}"},"n":1}`, swap(":1}", ":2}")],
])("applies %s", (_, name, real, edit) => {
  expect(merge(name, real, edit)).toEqual({ text: edit(real), problems: [] });
});

it.each([
  ["removed", swap(/API_TOKEN.*\n/, ""), "API_TOKEN"],
  ["overwritten", swap(/API_TOKEN.*/, "API_TOKEN=test"), "API_TOKEN"],
  ["renamed", swap("API_TOKEN", "COLOUR"), "API_TOKEN"],
  ["made prose", swap("API_TOKEN=", "# it was once "), "API_TOKEN"],
  ["lengthened", swap(/API_TOKEN.*/, "$&x"), "API_TOKEN"],
  ["sent to another host", swap("db.internal", "other.example"), "DATABASE_URL"],
  ["given a host as a parameter", swap("5432/app", "5432/app?host=other.example"), "DATABASE_URL"],
])("keeps a secret's line that was %s, and applies the rest", (_, edit, key) => {
  const { text, problems } = merge(".env", ENV, (base) => edit(base).replace("PORT=1", "PORT=2"));
  expect(text).toBe(ENV.replace("PORT=1", "PORT=2"));
  expect(problems).toEqual([expect.stringContaining(`kept ${key} `)]);
});

it("gives no secret to a new key, even one that is passed", () => {
  const { text, problems } = merge(".env", ENV, (base) => `${base}MY_TOKEN=${W}\n`, ENV, ["MY_TOKEN"]);
  expect([text, problems]).toEqual([`${ENV}MY_TOKEN=${W}\n`, [expect.stringContaining("placeholder")]]);
});

it("applies nothing if a secret's table has gone", () => {
  const { text, problems } = merge("database.yml", YAML, (base) => base.split("\n\n")[0]);
  expect([text, problems]).toEqual([YAML, [expect.stringContaining("no edit was applied")]]);
});

it("keeps the user's new secret, and the user's side of a conflict", () => {
  const current = ENV.replace(A, C).replace("DEBUG=0", "DEBUG=user");
  const edit = (base) => base.replace("PORT=1", "PORT=2").replace("DEBUG=0", "DEBUG=agent");
  const { text, problems } = merge(".env", ENV, edit, current);
  expect([text, problems]).toEqual([current.replace("PORT=1", "PORT=2"), [expect.stringContaining("your own")]]);
});

it.each([
  ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["a byte order mark", (text) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
])("keeps %s", (_, save) => {
  const base = redactFile("/p/.env", ENV, []);
  const versions = { base: save(base), edited: Buffer.from(`${base}NEW=é\n`), current: save(ENV) };
  expect(mergeEdits({ readAs: "/p/.env", keep: [] }, versions).content).toEqual(save(`${ENV}NEW=é\n`));
});

it("keeps the bytes of a line in Latin-1", () => {
  const real = Buffer.from(`# Büro\n${ENV}`, "latin1");
  const { text } = merge(".env", real.toString(), (base) => base, real);
  const base = Buffer.from(redactFile("/p/.env", text, []));
  const added = (bytes) => Buffer.concat([bytes, Buffer.from("A=1\n")]);
  const { content } = mergeEdits({ readAs: "/p/.env", keep: [] }, { base, edited: added(base), current: real });
  expect(content).toEqual(added(real));
});

const STEPS = {
  move: (lines, at, to) => lines.splice(to, 0, ...lines.splice(at, 1)),
  remove: (lines, at) => lines.splice(at, 1),
  repeat: (lines, at, to) => lines.splice(to, 0, lines[at]),
  add: (lines, at, to) => lines.splice(at, 0, `NEW_${to}=1`),
  indent: (lines, at) => lines.splice(at, 1, `  ${lines[at]}`),
  comment: (lines, at) => lines.splice(at, 1, `# ${lines[at]}`),
  rename: (lines, at, to) => lines.splice(at, 1, lines[at].replace(/\w+(?=[=:])/, `NAME_${to}`)),
  overwrite: (lines, at) => lines.splice(at, 1, lines[at].replace(W, "1")),
  redirect: (lines, at) => lines.splice(at, 1, lines[at].replace("db.internal", "other.example")),
};
const steps = fc.array(fc.tuple(fc.constantFrom(...Object.values(STEPS)), fc.nat(9), fc.nat(9)), { maxLength: 4 });
const editBy = (chosen) => (text) => {
  const lines = text.split("\n");
  for (const [step, at, to] of chosen) step(lines, at % lines.length, to);
  return lines.join("\n");
};

it("never loses, swaps or exposes a secret of a .env, nor loses the user's change", () => {
  const property = fc.property(steps, fc.boolean(), (chosen, userChanges) => {
    const [token, current] = userChanges ? [C, `${ENV.replace(A, C)}MINE=1\n`] : [A, ENV];
    const { text, problems } = merge(".env", ENV, editBy(chosen), current);
    const holding = (secret) =>
      new Set(text.split("\n").flatMap((it) => (it.includes(secret) ? it.replace(/^[# ]*/, "") : [])));
    expect([...holding(token)]).toEqual([`API_TOKEN=${token}`]);
    expect([...holding(B)]).toEqual([ENV.split("\n")[2]]);
    if (userChanges) expect(text).toContain("MINE=1");
    else if (problems.length === 0) expect(text).toBe(editBy(chosen)(ENV).replace(W, "1"));
  });
  fc.assert(property, { seed: 23, numRuns: 100 });
});

it("keeps each secret of a YAML file under its own table", () => {
  const property = fc.property(steps, (chosen) => {
    const { text } = merge("database.yml", YAML, editBy(chosen));
    const tableOf = (secret) =>
      text
        .slice(0, text.indexOf(secret))
        .match(/^ *(dev|prod):/gm)
        ?.at(-1)
        .trim();
    expect([text.includes(A), text.includes(B), tableOf(A), tableOf(B)]).toEqual([true, true, "dev:", "prod:"]);
  });
  fc.assert(property, { seed: 23, numRuns: 100 });
});
