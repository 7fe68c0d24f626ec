import { printable } from "../../base/text";
import type { Check, DoctorReport } from "../check";
import { describe, failsRun } from "./problems";

/** Besides XML's own, this covers `::` and `##[`, which a CI runner obeys when the report is printed to its log. */
const xml = (text: string): string =>
  printable(text)
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[<>&"'[]|:(?=:)/g, (char) => `&#${char.charCodeAt(0)};`);

function outcomeOf(report: DoctorReport, check: Check): string {
  const summary = xml(check.summary);
  const details = [...check.findings.map((it) => describe(report, it)), check.remedy].filter(Boolean).map(xml);
  if (check.status === "skip") return `<skipped message="${summary}"/>`;
  if (failsRun(report, check)) {
    return `<failure type="${check.status}" message="${summary}">${[summary, ...details].join("\n")}</failure>`;
  }
  // JUnit has no warnings, so one that does not fail the run is a pass with output.
  return `<system-out>${[`${check.status}: ${summary}`, ...details].join("\n")}</system-out>`;
}

export function toJunit(report: DoctorReport): string {
  const { checks } = report;
  const failures = checks.filter((check) => failsRun(report, check)).length;
  const skipped = checks.filter((check) => check.status === "skip").length;
  const totals = `name="envgate doctor" tests="${checks.length}" failures="${failures}" errors="0"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals} skipped="${skipped}">`,
    ...checks.flatMap((check) => [
      `    <testcase classname="envgate.doctor" name="${xml(check.id)}">`,
      `      ${outcomeOf(report, check)}`,
      "    </testcase>",
    ]),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
