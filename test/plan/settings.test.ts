import * as v from "valibot";
import { expect, it } from "vitest";
import { configSchema } from "../../src/config/schema";
import { ALL_SETTINGS } from "../../src/launch/profile";
import { BUILT_INS } from "../../src/policy/built-in-profiles";
import { CORE_SETTINGS } from "../../src/policy/core-settings";
import { PROTECTIONS } from "../../src/protections";

// The built-in profiles name the protections' keys, whose types the policy cannot see.
it("could read the built-in profiles from a file", () => {
  const profiles = Object.fromEntries(BUILT_INS);
  expect(v.parse(configSchema(ALL_SETTINGS), { profiles })).toEqual({ profiles });
});

it("declares each key and each protection once", () => {
  const keys = [CORE_SETTINGS, ...PROTECTIONS.map(({ settings }) => settings)].flatMap(Object.keys);
  expect(keys).toEqual(Object.keys(ALL_SETTINGS));
  expect(new Set(PROTECTIONS.map(({ id }) => id)).size).toBe(PROTECTIONS.length);
});
