// The library asks the command, so the two cannot disagree, and a caller of `filterEnv` loads none of its code.
import { errorCode, UserError } from "../base/errors";
import { explainArguments } from "./command-line";
import type { ExplainOptions, Explanation } from "./types";

/** The command's own errors are two lines, the cause and the remedy, and hold no secret. */
function failure(error: Error, stderr: string): UserError {
  const [, message, remedy = ""] = /^envgate: (.*)\n(?: {2}(.*))?/m.exec(stderr) ?? [];
  if (message) return new UserError(message, remedy);
  return new UserError(`explain could not run envgate (${errorCode(error)}).`, "Check that cwd is a folder.");
}

export async function runExplain(script: string, options: ExplainOptions): Promise<Explanation> {
  const args = [script, ...explainArguments(options)];
  const { execFile } = process.getBuiltinModule("node:child_process");
  const settings = { cwd: options.cwd, env: options.env, maxBuffer: Number.POSITIVE_INFINITY, windowsHide: true };
  const output = await new Promise<string>((resolve, reject) => {
    try {
      execFile(process.execPath, args, settings, (error, stdout, stderr) =>
        error ? reject(failure(error, stderr)) : resolve(stdout),
      );
    } catch (error) {
      // Node's own message would quote the value.
      reject(
        new UserError(
          `explain could not run envgate (${errorCode(error)}).`,
          "Check env and cwd, and that no option holds a NUL.",
        ),
      );
    }
  });
  return JSON.parse(output);
}
