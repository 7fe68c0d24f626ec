import { asTable, strictJson } from "../../base/data";
import { UserError } from "../../base/errors";
import type { Secret } from "../../base/secret";
import type { Reply } from "./post";

export const MARKER = "webcodex-doctor-ok";

const MAX_WORDS = 16;

/** Keeps only the plain words of a server's error, so that no escape sequence or encoded token is printed. */
function sanitizeError(error: unknown, token: Secret): string {
  if (typeof error !== "string" || error.trim() === "") return "";
  const isSafe = (word: string): boolean => {
    const letters = /^([A-Za-z][a-z]{0,13}(?:_[a-z]{1,13}){0,3})[.,:;]?$/.exec(word)?.[1];
    return letters !== undefined && !token.reveal().includes(letters);
  };
  const words = error.replaceAll(token.reveal(), "…").trim().split(/\s+/, MAX_WORDS);
  return `: ${words.map((word) => (isSafe(word) ? word : "…")).join(" ")}`;
}

function requireAuthorized(status: number, error: unknown): void {
  if (status === 401)
    throw new UserError("wrong token: the server refused it (401)", "Put a current user token in the file.");
  if (status === 403) {
    const cause =
      error === "insufficient_scope" ? "missing scope: the token may not run commands" : "access is forbidden";
    throw new UserError(`${cause} (403)`, "Use a user token, not an agent's, with the scope for run_shell.");
  }
  if (status >= 300 && status < 400) {
    throw new UserError(
      `the server redirects (${status}), and envgate sends the token to no other URL`,
      "Give the final URL.",
    );
  }
}

/** Throws unless the reply shows that the marker was printed. */
export function requireMarker({ status, body }: Reply, token: Secret): void {
  const { success, error, output } = asTable(strictJson(body));
  const { failure_kind: kind, exit_code: exitCode, stdout, stdout_tail: tail } = asTable(output);
  requireAuthorized(status, error);
  if (kind === "agent_offline") throw new UserError("the agent is offline", "Start it on the project's machine.");
  if (kind === "timeout") {
    throw new UserError("timeout: the agent did not finish the command", "Check its load, and its init_script.");
  }
  const hasFailed = exitCode !== undefined && exitCode !== null && exitCode !== 0;
  if (success === false || hasFailed) {
    const code = hasFailed && Number.isInteger(exitCode) ? ` with exit code ${exitCode}` : "";
    throw new UserError(
      `the command failed${code}${sanitizeError(error, token)}`,
      "Check --project, and the agent's log.",
    );
  }
  if (status === 400) {
    const remedy = "Check that --project is agent:CLIENT:PROJECT.";
    throw new UserError(`the server rejected the request (400)${sanitizeError(error, token)}`, remedy);
  }
  if (status !== 200 || success !== true) {
    throw new UserError(
      `unexpected reply (${status})${sanitizeError(error, token)}`,
      "Check --server-url, and the server's log.",
    );
  }
  if (![stdout, tail].some((text) => typeof text === "string" && text.includes(MARKER))) {
    throw new UserError(
      "wrong marker: the command ran, but printed something else",
      "Check the agent's shell profile.",
    );
  }
}
