// Runs the command line, and turns any failure into a message with no stack trace and no secret.
import { type Command, CommanderError } from "commander";
import { AGENTS } from "../agents";
import { errorCode, UserError } from "../base/errors";
import { maskerFor } from "../policy/detect/mask";
import { startupVariables } from "../system/host";
import { say } from "../system/messages";
import { muteNodeDebugging } from "../system/terminal";
import { restoreDashes } from "./lost-dashes";
import { buildRunProgram } from "./run-program";

function usageError(error: CommanderError, subcommand: string, mask: (text: string) => string): UserError {
  const message = mask(error.message)
    .replace(/^error: /, "")
    .replace(/('--[\w-]+)=[^\n]*'/, "$1'")
    .replaceAll("\n", " ");
  const isKnown = /^[a-z]+$/.test(subcommand) && error.code !== "commander.unknownCommand";
  return new UserError(message, `envgate ${isKnown ? `${subcommand} ` : ""}--help lists what it takes.`);
}

function asUserError(error: unknown, subcommand: string, mask: (text: string) => string): UserError {
  if (error instanceof UserError) return error;
  if (error instanceof CommanderError) return usageError(error, subcommand, mask);
  const place = error instanceof Error && "path" in error ? ` at ${String(error.path)}` : "";
  const message = `unexpected failure (${errorCode(error)}${place}).`;
  return new UserError(message, "If the cause is not plain, please report it.");
}

function fail(error: unknown, subcommand = ""): never {
  // `run` and `scan` keep the small exit codes for the command and the verdict.
  const failureCode = subcommand === "run" || subcommand === "scan" ? 125 : 2;
  if (error instanceof CommanderError && /help|version/.test(error.code)) process.exit(error.exitCode && failureCode);
  const mask = maskerFor(startupVariables().env);
  const { message, remedy, exitCode } = asUserError(error, subcommand, mask);
  say(mask(message), mask(remedy));
  process.exit(exitCode ?? failureCode);
}

/** `envgate claude ARG...` is short for `envgate run -- claude ARG...`. */
function expandAgentShorthand(args: string[]): string[] {
  const isAgent = AGENTS.some(({ commands }) => commands.includes(args[0] ?? ""));
  return isAgent ? ["run", "--", ...args] : args;
}

async function runCommandLine(args: string[]): Promise<void> {
  // A launch does not wait for the other commands to be loaded and declared.
  const build: (args: readonly string[]) => Command =
    args[0] === "run" ? () => buildRunProgram() : (await import("./program")).buildProgram;
  const program = build(args);
  const restored = restoreDashes(program, args);
  await (restored === args ? program : build(restored)).parseAsync(restored, { from: "user" });
}

export function withPlainErrors(subcommand: string | undefined, work: () => Promise<void>): void {
  const onError = (error: unknown): never => fail(error, subcommand);
  muteNodeDebugging();
  process.on("uncaughtException", onError);
  work().catch(onError);
}

export function main(): void {
  const args = expandAgentShorthand(process.argv.slice(2));
  withPlainErrors(args[0], () => runCommandLine(args));
}
