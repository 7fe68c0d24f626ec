import fc from "fast-check";
import { expect, it } from "vitest";
import { maskJson } from "../../src/policy/matcher/json";
import { SecretMatcher } from "../../src/policy/matcher/matcher";
import { normalizeInto, normalizeWithOffsets } from "../../src/policy/matcher/normalize";
import { StreamReplacer } from "../../src/policy/matcher/stream-replacer";
import { Window } from "../../src/policy/matcher/window";

const matcherFor = (...texts) =>
  new SecretMatcher(texts.map((text, index) => ({ owner: `<${index}>`, texts: [text] })));

const hex = (char, width) => char.charCodeAt(0).toString(16).padStart(width, "0");
const SPELLINGS = [
  (text) => text,
  encodeURIComponent,
  (text) => encodeURIComponent(encodeURIComponent(text)),
  (text) => JSON.stringify(text).slice(1, -1),
  (text) => text.replace(/./gs, (char) => `\\u${hex(char, 4)}`),
  (text) => text.replace(/[&<"/]/g, (char) => `&#x${hex(char, 2)};`),
  (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
  (text) => text.replace(/^.{4}/s, "$&\n  "),
];

const secret = fc.string({ unit: fc.constantFrom(...'"/+ &<aF5é'), maxLength: 8 }).map((odd) => `Zq7k${odd}Xw9-Kp3z`);
const spelt = fc.tuple(secret, fc.constantFrom(...SPELLINGS));

it("replaces exactly the secret, in any spelling", () => {
  const property = fc.property(spelt, ([value, spell]) => {
    expect(matcherFor(value).replace(`a %41 ${spell(value)} \\n b`, String)).toBe("a %41 <0> \\n b");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it("gives a stream the same result however it is cut", () => {
  const property = fc.property(spelt, fc.integer({ min: 1, max: 40 }), ([value, spell], step) => {
    const bytes = Buffer.from(`Zq7 ${spell(value)}, ${spell(value)}`);
    const replacer = new StreamReplacer(matcherFor(value), String);
    const pieces = [];
    for (let at = 0; at < bytes.length; at += step) pieces.push(replacer.push(bytes.subarray(at, at + step)));
    expect(Buffer.concat([...pieces, replacer.end()]).toString()).toBe("Zq7 <0>, <0>");
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});

it("normalises a stream in the quick way just as it does a text byte by byte", () => {
  const [raw, normal] = [new Window(0), new Window(0)];
  const pieces = [
    "&",
    "%26",
    "\\&",
    "amp;",
    "LT;",
    "#65;",
    "%23",
    "next=",
    "%2",
    "%",
    "\\",
    "u0026",
    " ",
    "\n",
    "a",
    "0",
  ];
  const property = fc.property(
    fc.string({ unit: fc.constantFrom(...pieces, "plain-words"), maxLength: 30 }),
    (text) => {
      // The first bytes of a chunk never take the quick way.
      const bytes = Buffer.from(`0123456789${text}`);
      for (const window of [raw, normal]) window.reset();
      raw.length = bytes.copy(raw.bytes);
      normalizeInto(normal, raw, 0);
      expect(normal.content().toString()).toBe(normalizeWithOffsets(bytes).bytes.toString());
    },
  );
  fc.assert(property, { seed: 4, numRuns: 3000 });
});

it("holds back no part of a finished event", () => {
  const replacer = new StreamReplacer(matcherFor("Zq7kXw9-Kp3z"), String);
  expect(replacer.push(Buffer.from("data: Zq\n\n")).toString()).toBe("data: Zq\n\n");
  expect(replacer.push(Buffer.from("data: Zq")).toString()).toBe("data: ");
});

it("leaves any other text as it is", () => {
  const matcher = matcherFor("Zq7kXw9-Kp3z");
  const property = fc.property(fc.string({ unit: "binary" }), (text) => matcher.replace(text, String) === text);
  fc.assert(property, { seed: 3 });
});

it("finds base64 at each alignment, and takes secrets that overlap for one", () => {
  const matcher = matcherFor("Zq7kXw9-Kp3z", "Kp3z-and-more");
  for (const before of ["", "a", "ab"]) expect([...matcher.ownersIn(btoa(`${before}Zq7kXw9-Kp3z!`))]).toEqual(["<0>"]);
  expect(matcher.replace("(Zq7kXw9-Kp3z-and-more)", String)).toBe("(<0>)");
});

it("masks the strings, names and numbers of a JSON value", () => {
  const matcher = matcherFor("48151623");
  const masked = maskJson({ a48151623: ["x48151623", 48151623, 1, null] }, (text) => matcher.replace(text, String));
  expect(masked).toEqual({ "a<0>": ["x<0>", "<0>", 1, null] });
});
