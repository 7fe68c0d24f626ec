// The protections' declarations are merged at launch with no check, so a name that is used twice is caught here.
import * as v from "valibot";
import { expect, it } from "vitest";
import { buildProgram } from "../../src/commands/program";
import { CORE_SETTINGS } from "../../src/policy/core-settings";
import { schemasOf, table } from "../../src/policy/setting";
import { PROTECTIONS } from "../../src/protections";

const checks = await Promise.all(PROTECTIONS.map((protection) => protection.checks?.() ?? []));
const duplicatesIn = (names) => names.filter((name, index) => names.indexOf(name) !== index);

it.each([
  ["key", [CORE_SETTINGS, ...PROTECTIONS.map(({ settings }) => settings)].flatMap(Object.keys)],
  ["protection id", PROTECTIONS.map(({ id }) => id)],
  ["check id", checks.flat().map(({ id }) => id)],
  ["rule", PROTECTIONS.flatMap(({ rules = {} }) => Object.keys(rules))],
])("declares no %s twice", (_, names) => {
  expect(names.length).toBeGreaterThan(1);
  expect(duplicatesIn(names)).toEqual([]);
});

// commander refuses the same flag twice, but not `--x` beside `--no-x`, which set the same attribute.
it.each(["run", "explain", "doctor", "scan"])("gives each protection's flag an attribute of its own in %s", (name) => {
  const { options } = buildProgram().commands.find((command) => command.name() === name);
  const flags = PROTECTIONS.flatMap((protection) => protection.options ?? []).map((option) => `--${option.name}`);
  const own = options.filter(({ long }) => flags.includes(long)).map((option) => option.attributeName());
  const negated = PROTECTIONS.flatMap(({ options = [] }) => options.filter((it) => it.negated)).map(
    (it) => `--no-${it.name}`,
  );
  const others = options
    .filter(({ long }) => ![...flags, ...negated].includes(long))
    .map((option) => option.attributeName());
  expect(own).toHaveLength(flags.length);
  expect(own.filter((attribute) => others.includes(attribute))).toEqual([]);
});

// The compiler lets a function return a surplus key beside valid ones.
it("has each switch and choice set only valid settings of its own protection", () => {
  for (const { settings, options = [] } of PROTECTIONS) {
    for (const { argument, choices, toSettings } of options) {
      const values = choices ?? (argument ? [] : [true]);
      for (const patch of values.map(toSettings)) expect(v.parse(table(schemasOf(settings)), patch)).toEqual(patch);
    }
  }
});
