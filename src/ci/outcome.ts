// What the job says of its result.

import { relative } from "node:path";
import { PROJECT_FILE } from "../config/project";
import { SEARCH_ID } from "../leaks/base-search";
import type { Check, DoctorReport, Finding } from "../report/check";
import { commandData } from "../report/formats/github";
import { describe, failsRun, isProblem } from "../report/formats/problems";
import { statOf } from "../system/files";

/** GitLab has no annotations. The recipe allows this status, so that the job shows as passed with a warning. */
const INCOMPLETE_STATUS = 99;

export interface Outcome {
  /** The doctor's checks, and last the search. */
  readonly report: DoctorReport;
  readonly hasDoctorPassed: boolean;
  /** Undefined if the agent was not started. */
  readonly agentStatus: number | undefined;
  /** The search left something out. */
  readonly isIncomplete: boolean;
  /** Why the job has no secrets, if the runner withheld them. */
  readonly noSecrets: string | undefined;
}

const checkOf = ({ checks }: DoctorReport, id: string): Check | undefined => checks.find((it) => it.id === id);

export const hasSearchPassed = (report: DoctorReport): boolean =>
  !report.checks.some((check) => check.id === SEARCH_ID && failsRun(report, check));

const isPartlyMasked = ({ report, agentStatus }: Outcome): boolean =>
  agentStatus !== undefined && checkOf(report, "agent.mask")?.status === "warn";

function searchOutcome({ report, isIncomplete }: Outcome): string {
  const { status, summary = "" } = checkOf(report, SEARCH_ID) ?? {};
  if (!hasSearchPassed(report)) return `${SEARCH_ID} failed, so the agent's output is withheld.`;
  if (status === "skip") return "Nothing was searched for leaks, since [doctor] skips that check.";
  if (isIncomplete) return "The leak search is INCOMPLETE: what it could not search may hold a credential.";
  return `The leak search ${status === "pass" ? "found nothing" : summary}.`;
}

function agentOutcome({ hasDoctorPassed, agentStatus }: Outcome): string {
  if (agentStatus !== undefined) return `The agent exited with ${agentStatus}.`;
  return hasDoctorPassed
    ? "The agent needs them, and was not started."
    : "The doctor failed, so the agent was not started.";
}

export const outcomeText = (outcome: Outcome): string =>
  [
    outcome.noSecrets,
    agentOutcome(outcome),
    isPartlyMasked(outcome) && "Its requests were NOT fully masked.",
    searchOutcome(outcome),
  ]
    .filter(Boolean)
    .join(" ");

export function exitStatus(outcome: Outcome, isGitlab: boolean): number {
  const { report, hasDoctorPassed, agentStatus = 0 } = outcome;
  if (!hasDoctorPassed || !hasSearchPassed(report)) return 1;
  if (!isGitlab) return agentStatus;
  // The agent's own failure must not pass as a warning.
  if (agentStatus === INCOMPLETE_STATUS) return 1;
  const isWarned = isPartlyMasked(outcome) || outcome.isIncomplete;
  return agentStatus === 0 && isWarned ? INCOMPLETE_STATUS : agentStatus;
}

/** A reader of the report has only the repository. `config` is the job's temporary copy of the configuration. */
export function citingExistingFiles(check: Check, config: string, root: string): Check {
  const named = (text: string): string => text.replaceAll(config, "the base commit's configuration");
  function cited({ file, line, ...finding }: Finding): Finding {
    const message = named(finding.message);
    if (file === undefined || file === config) return { ...finding, message };
    return statOf(file)
      ? { ...finding, message, file, line }
      : { ...finding, message: `${relative(root, file)}: ${message}` };
  }
  return {
    ...check,
    summary: named(check.summary),
    remedy: check.remedy.replaceAll(config, PROJECT_FILE),
    findings: check.findings.map(cited),
  };
}

const MOST_ANNOTATED_FINDINGS = 20;

/** One for each check, the search first, since GitHub shows ten of a kind. */
export const annotations = (report: DoctorReport): string[] =>
  report.checks
    .filter(isProblem)
    .sort((a, b) => Number(b.id === SEARCH_ID) - Number(a.id === SEARCH_ID))
    .map((check) => {
      const findings = check.findings.slice(0, MOST_ANNOTATED_FINDINGS).map((it) => describe(report, it));
      const lines = [check.summary, ...findings, ...check.remedy.split("\n")].filter(Boolean).map(commandData);
      return `::${failsRun(report, check) ? "error" : "warning"} title=envgate ${check.id}::${lines.join("%0A")}`;
    });

const FLAGS_NOTE = `Where a remedy names a flag: \`--guard\` and \`--mask\` are the input \`level\`, and \`--agent\` and \`--profile\` are inputs too.
The others are keys of the configuration, which is read from the base branch, such as \`ignore\` and \`skip\` under \`[doctor]\`.`;

/** Indented as code, so that no file's name acts as Markdown. */
export function jobSummary(outcome: Outcome, sections: Readonly<Record<string, string>>): string {
  const parts = Object.entries(sections).map(
    ([title, text]) => `### ${title}\n\n${text.trimEnd().replace(/^/gm, "    ")}`,
  );
  const note = outcome.report.checks.some(isProblem) ? [FLAGS_NOTE] : [];
  return `${["## envgate", outcomeText(outcome), ...parts, ...note].join("\n\n")}\n`;
}
