import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { secretsInText } from "../../src/credentials/content/text";
import { shapedLike } from "../../src/protections/proxy/grants/placeholder";

const digest = (seed) => createHash("sha256").update(seed).digest("hex");
const hex = (length) => digest("hex").slice(0, length);
const mixed = (length) => `Zq7${btoa(digest("a") + digest("b"))}`.slice(0, length);

it.each([
  [`ghp_${mixed(36)}`, /^ghp_[A-Za-z\d]{36}$/],
  [`sk_live_${mixed(24)}`, /^sk_live_[A-Za-z\d]{24}$/],
  [`sk-ant-api03-${mixed(40)}-${mixed(54)}`, /^sk-ant-api03-[A-Za-z\d]{95}$/],
  [`xoxb-1234567890123-1234567890123-${mixed(24)}`, /^xoxb-\d{13}-\d{13}-[A-Za-z\d]{24}$/],
  [`SG.${mixed(22)}.${mixed(43)}`, /^SG\.\w{22}\.\w{43}$/],
  [`acme_test_${hex(32)}`, /^acme_test_[\da-f]{32}$/],
  [[8, 4, 4, 4, 12].map(hex).join("-"), /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/],
  [`${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`, /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-/],
  [`${hex(32)}-us21`, /^[\da-f]{32}-us21$/],
  [`eyJ${mixed(20)}.eyJ${mixed(20)}.${mixed(43)}`, /^eyJ[\w-]+\.eyJ[\w-]+\.\w{43}$/],
])("a placeholder has the shape of token %#, and none of its secret part", (token, shape) => {
  const placeholder = shapedLike(token, digest);
  expect(placeholder).toMatch(shape);
  for (let at = 13; at + 6 <= token.length; at++) expect(placeholder).not.toContain(token.slice(at, at + 6));
});

it.each(["correct-horse-battery-staple", "Tr0ub4dor&3 and more words", "a1b2c3d4e5f6"])(
  "%s has no shape to copy",
  (it) => expect(shapedLike(it, digest)).toBeUndefined(),
);

it("the mask does not take a placeholder for a token", () => {
  const token = `ghp_${mixed(36)}`;
  expect(secretsInText(`GH_TOKEN=${token}`)).toHaveLength(1);
  expect(secretsInText(`GH_TOKEN=${shapedLike(token, digest)}`)).toEqual([]);
});

it.each(["Summer-Holiday-InParis2024WithAnna", "summer_holiday_InParis2024WithAnnaAndBen"])(
  "nothing of %s is kept",
  (it) => expect(shapedLike(it, digest) ?? "").not.toMatch(/summer|holiday/i),
);
