import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // The tests mostly wait for child processes, so no processor is kept free for the runner itself.
    maxWorkers: "100%",
    projects: [
      { test: { name: "main", include: ["test/**/*.test.ts"], exclude: ["test/real-agents/**"], testTimeout: 60_000 } },
      { test: { name: "agents", include: ["test/real-agents/**/*.test.ts"], testTimeout: 180_000 } },
    ],
  },
});
