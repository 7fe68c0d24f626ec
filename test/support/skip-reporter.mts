import type { Reporter, TestModule, Vitest } from "vitest/node";

const NO_REASON = "no reason given; use itWith";

/** Ends a run with the number of skipped tests for each reason. Under `.ci/run`, any skip fails the run. */
export class SkipReporter implements Reporter {
  #vitest!: Vitest;

  onInit(vitest: Vitest) {
    this.#vitest = vitest;
  }

  onTestRunEnd(modules: readonly TestModule[]) {
    const isFiltered = this.#vitest.getGlobalTestNamePattern() !== undefined;
    const filesByReason = new Map<string, string[]>();
    for (const module of modules) {
      for (const test of module.children.allTests("skipped")) {
        const { note } = test.result() as { note?: string };
        // Vitest also counts as skipped the tests that -t did not choose.
        if (isFiltered && !note) continue;
        const reason = note ?? NO_REASON;
        filesByReason.set(reason, [...(filesByReason.get(reason) ?? []), module.relativeModuleId]);
      }
    }
    if (filesByReason.size === 0) return;

    const rows = [...filesByReason]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([reason, files]) => `${String(files.length).padStart(6)}  ${reason} (${describeFiles(files)})`);
    this.#vitest.logger.log(["Skipped tests, by reason:", ...rows, ""].join("\n"));
    if (process.env.ENVGATE_TEST_NO_SKIP) process.exitCode = 1;
  }
}

function describeFiles(files: readonly string[]): string {
  const distinct = [...new Set(files)];
  return distinct.length > 2 ? `in ${distinct.length} files` : distinct.join(", ");
}
