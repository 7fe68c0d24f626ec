import { expect, it } from "vitest";
import { ROOT } from "../support/world";
import { describePart, PART_NAMES, recordedPart } from "./interface.mjs";

it.each(PART_NAMES)("loses none of the released %s", async (name) => {
  const released = recordedPart(name);
  const present = await describePart(ROOT, name);
  expect(released).not.toEqual([]);
  expect(released.filter((line) => !present.includes(line))).toEqual([]);
});
