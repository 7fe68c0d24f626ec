// node run.mjs CONFIG [JUNIT_FILE]: runs the doctor, the agent and the leak search. Without JUNIT_FILE it writes SARIF.
import { createRequire } from "node:module";

createRequire(import.meta.url)("../../dist/ci.cjs").runJob();
