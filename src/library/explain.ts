// The library asks the command, so the two cannot disagree, and a caller of `filterEnv` loads none of its code.

import { promisify } from "node:util";
import { errorCode, UserError } from "../base/errors";
import { explainArguments } from "./command-line";
import type { ExplainOptions, Explanation } from "./types";

/** The command's own errors are two lines, the cause and the remedy, and hold no secret. Node's would quote a value. */
function failure(error: unknown): UserError {
  const { stderr } = error as { stderr?: string };
  const [, message, remedy = ""] = /^envgate: (.*)\n(?: {2}(.*))?/m.exec(stderr ?? "") ?? [];
  if (message) return new UserError(message, remedy);
  const advice =
    stderr === undefined ? "Check env and cwd, and that no option holds a NUL." : "Check that cwd is a folder.";
  return new UserError(`explain could not run envgate (${errorCode(error)}).`, advice);
}

export async function runExplain(script: string, options: ExplainOptions): Promise<Explanation> {
  const args = [script, ...explainArguments(options)];
  const execFile = promisify(process.getBuiltinModule("node:child_process").execFile);
  const settings = { cwd: options.cwd, env: options.env, maxBuffer: Number.POSITIVE_INFINITY, windowsHide: true };
  try {
    return JSON.parse((await execFile(process.execPath, args, settings)).stdout);
  } catch (error) {
    throw failure(error);
  }
}
