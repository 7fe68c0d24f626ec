import { expect, it } from "vitest";
import { SecretMatcher } from "../../src/policy/matcher/matcher";
import { authenticate } from "../../src/protections/proxy/broker/headers";
import { maskerOf, untagged } from "../mask/support";

const SECRET = "Zq7kXw9-Kp3z";
const matcherFor = (text) => new SecretMatcher([{ owner: "A", texts: [text] }]);

it.each(["curl \\\n  ", "a\\ ", "C:\\dir\\", "\\\\", "\\\r\n\t", "a%5C", "a\\\\\\n  "])(
  "keeps %j before a secret",
  (before) => {
    for (const spelt of [SECRET, `%5A${SECRET.slice(1)}`])
      expect(matcherFor(SECRET).replace(`${before}${spelt} \\\n`, String)).toBe(`${before}A \\\n`);
  },
);

it.each([
  [`"${SECRET}`, `\\"${SECRET}`],
  [`"${SECRET}`, `\\\\\\"${SECRET}`],
  [`$${SECRET}`, `\\$${SECRET}`],
  [SECRET, `\\\\u005a${SECRET.slice(1)}`],
])("replaces the backslashes that escape the start of %j in %j", (secret, spelt) => {
  expect(matcherFor(secret).replace(`a \\\n ${spelt} b`, String)).toBe("a \\\n A b");
});

it.each([
  ["\\", `t"${SECRET}`],
  ["100%", `ab\\${SECRET}`],
  ["\\", `né${SECRET}`],
])("masks a request in which %j and the start of %j look like an escape", (before, secret) => {
  expect(untagged(maskerOf({ A: secret }).text(before + secret))).toBe(`${before}[envgate:A]`);
});

it("leaves signed text that is not ASCII alone", () => {
  const thought = { type: "thinking", thinking: `é ${SECRET}`, signature: "s" };
  const masked = maskerOf({ A: SECRET }).request([thought, `é ${SECRET}`]);
  expect([masked[0], untagged(masked[1])]).toEqual([thought, "é [envgate:A]"]);
});

it("tells the eleventh route from the second", () => {
  const routes = Array.from({ length: 12 }, (_, index) => ({ prefix: `/nonce${index}` }));
  expect(authenticate("/nonce10/v1/messages", routes)).toBe(routes[10]);
});
