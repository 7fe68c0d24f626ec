import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      { test: { name: "main", include: ["test/**/*.test.ts"], exclude: ["test/real-agents/**"], testTimeout: 60_000 } },
      // The agents have races of their own.
      { test: { retry: 1, name: "agents", include: ["test/real-agents/**/*.test.ts"], testTimeout: 180_000 } },
    ],
  },
});
