// What the job says of its result, from the doctor's text reports.
import { SEARCH } from "./reports.mjs";

const MASK = "agent.mask";

/** @typedef {{ status: string, id: string, text: string }} Row */
/** @typedef {{ hasPassed: boolean, text: string }} Result */

/** A row starts at the margin, and its further lines are indented. @param {Result} result @returns {Row[]} */
const rowsOf = ({ text }) =>
  [...text.matchAll(/^(fail|warn|skip) +([\w.-]+):? +(.*(?:\n .*)*)/gm)].map(([, status = "", id = "", rest = ""]) => ({
    status,
    id,
    text: rest.replace(/\n +/g, "\n"),
  }));

/** @param {Result} result @param {string} id */
const statusOf = (result, id) => rowsOf(result).find((row) => row.id === id)?.status;

/** Whether a protection that was asked for was applied only in part. @param {Result} doctor @param {Result} search */
export const isIncomplete = (doctor, search) => [statusOf(doctor, MASK), statusOf(search, SEARCH)].includes("warn");

/** @param {Result} search */
function searchOutcome(search) {
  if (!search.hasPassed) return `${SEARCH} failed, so the agent's output is withheld.`;
  const status = statusOf(search, SEARCH);
  if (status === "skip") return "Nothing was searched for leaks, since [doctor] skips that check.";
  if (status === "warn") return "The leak search is INCOMPLETE: what it could not search may hold a credential.";
  return "The leak search found nothing.";
}

/** @param {Result} doctor @param {number | undefined} agentStatus @param {Result} search */
export const outcomeOf = (doctor, agentStatus, search) =>
  [
    doctor.hasPassed ? `The agent exited with ${agentStatus}.` : "The doctor failed, so the agent was not started.",
    ...(doctor.hasPassed && statusOf(doctor, MASK) === "warn" ? ["Its requests were NOT fully masked."] : []),
    searchOutcome(search),
  ].join(" ");

/** The runner decodes these, and obeys the older `##[command]` anywhere in a line. @param {string} text */
const commandData = (text) => text.replace(/[%\r\n]/g, encodeURIComponent).replaceAll("##[", "##\\[");

/** One for each check, the search first, since GitHub shows ten of a kind. @param {Result} doctor @param {Result} search */
export function annotations(doctor, search) {
  const rows = [
    ...rowsOf(search).filter(({ id }) => id === SEARCH),
    ...rowsOf(doctor).filter(({ status }) => status !== "skip"),
  ];
  return rows.map(
    ({ status, id, text }) => `::${status === "fail" ? "error" : "warning"} title=envgate ${id}::${commandData(text)}`,
  );
}
