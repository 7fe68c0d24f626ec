import { CommanderError } from "commander";
import { errorCode, UserError } from "./base/errors";
import { buildProgram } from "./commands/program";
import { startupVariables } from "./system/host";
import { say } from "./system/messages";
import { muteNodeDebugging } from "./system/terminal";

const args = process.argv.slice(2);

/** `run` and `scan` keep the small exit codes for the command and the verdict. */
const failureCode = args[0] === "run" || args[0] === "scan" ? 125 : 2;

function asUserError(error: unknown, mask: (text: string) => string): UserError {
  if (error instanceof UserError) return error;
  if (error instanceof CommanderError) {
    const message = mask(error.message)
      .replace(/^error: /, "")
      .replace(/('--[\w-]+)=[^\n]*'/, "$1'")
      .replaceAll("\n", " ");
    const command = /^[a-z]+$/.test(args[0] ?? "") && error.code !== "commander.unknownCommand" ? `${args[0]} ` : "";
    return new UserError(message, `envgate ${command}--help lists what it takes.`);
  }
  const place = error instanceof Error && "path" in error ? ` at ${String(error.path)}` : "";
  return new UserError(
    `unexpected failure (${errorCode(error)}${place}).`,
    "If the cause is not plain, please report it.",
  );
}

async function fail(error: unknown): Promise<never> {
  if (error instanceof CommanderError && /help|version/.test(error.code)) process.exit(error.exitCode && failureCode);
  const mask = (await import("./policy/detect/mask")).maskerFor(startupVariables().env);
  const { message, remedy, exitCode } = asUserError(error, mask);
  say(mask(message), mask(remedy));
  process.exit(exitCode ?? failureCode);
}

muteNodeDebugging();
process.on("uncaughtException", fail);
buildProgram(args).parseAsync(args, { from: "user" }).catch(fail);
