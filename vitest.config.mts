import { defineConfig } from "vitest/config";
import { SkipReporter } from "./test/support/skip-reporter.mts";

/** The tests of pure code, which start few processes. */
const QUICK = ["test/{agents,mask,plan,policy,credentials,report}/**/*.test.ts", "test/{generated,library}.test.ts"];

export default defineConfig({
  test: {
    // The tests mostly wait for child processes, so no processor is kept free for the runner itself.
    maxWorkers: "100%",
    reporters: ["default", new SkipReporter()],
    projects: [
      {
        test: {
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: ["test/real-agents/**"],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      // Pure code keeps no state, so a worker can load it once for all its files.
      { test: { name: "quick", include: QUICK, isolate: false, testTimeout: 60_000 } },
      {
        test: { name: "agents", include: ["test/real-agents/**/*.test.ts"], testTimeout: 180_000, hookTimeout: 60_000 },
      },
    ],
  },
});
