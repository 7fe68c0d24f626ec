import { printable } from "../../base/text";
import { ACCEPTED_ROW, type Check, type DoctorReport } from "../check";
import { describe, failsRun } from "./problems";

/** Besides XML's own, this covers `::` and `##[`, which a CI runner obeys when the report is printed to its log. */
const xml = (text: string): string =>
  printable(text)
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[<>&"'[]|:(?=:)/g, (char) => `&#${char.charCodeAt(0)};`);

/** JUnit has no warnings, and GitLab discards the output of a case that passes. It shows one that is skipped. */
const isShownAsSkipped = (report: DoctorReport, check: Check): boolean =>
  !failsRun(report, check) && (check.status !== "pass" || check.id === ACCEPTED_ROW);

function outcomeOf(report: DoctorReport, check: Check): string {
  const summary = xml(check.summary);
  const details = [...check.findings.map((it) => describe(report, it)), ...check.remedy.split("\n")]
    .filter(Boolean)
    .map(xml);
  if (check.status === "skip") return `<skipped message="${summary}"/>`;
  if (failsRun(report, check)) {
    return `<failure type="${check.status}" message="${summary}">${[summary, ...details].join("\n")}</failure>`;
  }
  const message = `${check.status}: ${summary}`;
  const text = [message, ...details].join("\n");
  const skipped = isShownAsSkipped(report, check) ? `<skipped message="${message}">${text}</skipped>` : "";
  return `${skipped}<system-out>${text}</system-out>`;
}

export function toJunit(report: DoctorReport): string {
  const { checks } = report;
  const failures = checks.filter((check) => failsRun(report, check)).length;
  const skipped = checks.filter((check) => isShownAsSkipped(report, check)).length;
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
