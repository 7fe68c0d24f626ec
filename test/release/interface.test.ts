import { expect } from "vitest";
import { itWith, POSIX, SANDBOX } from "../support/extras";
import { ROOT } from "../support/world";
import { describePart, needsSandbox, PART_NAMES, recordedPart } from "./interface.mjs";

for (const name of PART_NAMES) {
  itWith(needsSandbox(name) ? SANDBOX : POSIX)(`loses none of the released ${name}`, async () => {
    const released = recordedPart(name);
    const present = await describePart(ROOT, name);
    expect(released).not.toEqual([]);
    expect(released.filter((line) => !present.includes(line))).toEqual([]);
  });
}
