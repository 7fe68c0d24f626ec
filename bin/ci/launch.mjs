// run.mjs starts the agent with this.
import { createRequire } from "node:module";

createRequire(import.meta.url)("../../dist/ci.cjs").launchAgent();
