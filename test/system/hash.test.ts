import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { sha256 } from "../../src/system/hash";

it("gives one hash before and after it turns to node:crypto", () => {
  for (const data of ["", "é", Buffer.from([255]), "x".repeat(10_000), "é"]) {
    expect(sha256(data)).toBe(createHash("sha256").update(data).digest("hex"));
  }
});
