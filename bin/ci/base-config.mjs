// Prints the configuration as the base commit has it.
import { createRequire } from "node:module";

createRequire(import.meta.url)("../../dist/ci.cjs").printBaseConfig();
