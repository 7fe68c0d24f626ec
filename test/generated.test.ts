import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { generatedFiles } from "../scripts/generated";
import { ROOT } from "./support/world";

it.each(Object.entries(generatedFiles()))("%s is what `npm run generate` writes", (file, text) => {
  expect(fs.readFileSync(path.join(ROOT, file), "utf8")).toBe(text);
});
