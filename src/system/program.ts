import { constants } from "node:fs";
import { AGENTS } from "../agents";
import { UserError } from "../base/errors";
import { getVariable, type Host, pathsOf } from "../base/host";
import { canAccess, readHead, statOf } from "./files";
import { isLoadableMachO } from "./mach-o";
import { isHandMadeShim, isShim } from "./shims";
import { notFoundAdvice, STARTABLE, scriptAdvice } from "./windows-advice";

/** Where to search: envgate's own host, or that host with a child's environment. */
export type SearchContext = Pick<Host, "env" | "cwd" | "platform">;

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

export function candidatesFor(word: string, context: SearchContext): string[] {
  const paths = pathsOf(context);
  const isWindows = context.platform === "win32";
  const searched = (getVariable(context, "PATH") ?? DEFAULT_PATH).split(paths.delimiter);
  const folders = (isWindows ? /[\\/]/ : /\//).test(word) ? [""] : searched.filter((it) => it !== "" || !isWindows);
  const known: string[] =
    (getVariable(context, "PATHEXT") || ".COM;.EXE;.BAT;.CMD").toLowerCase().match(/[^;\s]+/g) ?? [];
  // PATHEXT also lists scripts, such as .JS, which must not hide a program later on PATH.
  const startable = known.filter((ending) => STARTABLE.includes(ending));
  const endings = isWindows && !known.includes(paths.extname(word).toLowerCase()) ? startable : [""];
  return folders.flatMap((folder) =>
    endings.map((ending) => paths.resolve(context.cwd, isWindows ? folder.replaceAll('"', "") : folder, word + ending)),
  );
}

const isExecutable = (path: string): boolean => statOf(path)?.isFile() === true && canAccess(path, constants.X_OK);

/** The agent's command that a path is named after, if any. */
function agentCommandOf(path: string, context: SearchContext): string | undefined {
  const name = pathsOf(context).basename(path);
  const stem = context.platform === "win32" ? name.toLowerCase().replace(/\.\w+$/, "") : name;
  return AGENTS.some(({ commands }) => commands.includes(stem)) ? stem : undefined;
}

/** Whether running this would only ask envgate for the same command again. */
function leadsBackToEnvgate(path: string, context: SearchContext): boolean {
  const command = agentCommandOf(path, context);
  return command !== undefined && (isShim(path) || isHandMadeShim(path, command));
}

/** The first on PATH, as a shell would find it, even if that is a shim. */
export const findFirstOnPath = (word: string, context: SearchContext): string | undefined =>
  word === "" ? undefined : candidatesFor(word, context).find(isExecutable);

/** Passes over shims. The path of one stands for the program of the same name on PATH. */
export function findProgram(word: string, context: SearchContext): string | undefined {
  if (word === "") return undefined;
  const found = candidatesFor(word, context).find((path) => isExecutable(path) && !leadsBackToEnvgate(path, context));
  if (found || !/[\\/]/.test(word)) return found;
  const shim = findFirstOnPath(word, context);
  return shim && findProgram(agentCommandOf(shim, context) ?? "", context);
}

const interpreterOf = (head: Buffer): string | undefined => /^#![ \t]*([^ \t\n]+)/.exec(head.toString())?.[1];

export const isScript = (path: string): boolean =>
  /\.(cmd|bat)$/i.test(path) || interpreterOf(readHead(path, 256)) !== undefined;

/** What to type in place of a word that `findProgram` does not find, if Windows is the cause. */
export function platformAdviceFor(word: string, context: SearchContext): string | undefined {
  if (context.platform !== "win32") return undefined;
  const exists = (name: string): boolean =>
    [pathsOf(context).resolve(context.cwd, name), ...candidatesFor(name, context)].some(isExecutable);
  return notFoundAdvice(word, exists);
}

/** The command's program, or the error that a shell would give: 127 not found, 126 not executable. */
export function requireProgram(word: string, context: SearchContext): string {
  const program = findProgram(word, context);
  const advice = program && context.platform === "win32" && scriptAdvice(program);
  if (advice) throw new UserError(`cannot run ${program}.`, advice, 126);
  if (program) return program;
  const shim = findFirstOnPath(word, context);
  if (shim) {
    throw new UserError(
      `${word}: command not found, apart from the shim ${shim}.`,
      "Install the agent, or put its folder on PATH.",
      127,
    );
  }
  const present = word === "" ? undefined : candidatesFor(word, context).find(statOf);
  if (present?.endsWith(word.replace(/^\.+/, "")) && (word.includes("/") || statOf(present)?.isFile())) {
    throw new UserError(`${present} is not executable.`, "If it is a program, mark it with chmod +x.", 126);
  }
  if (word.includes("=")) throw new UserError("the command was not found.", "To set a variable, use --set.", 127);
  const remedy = platformAdviceFor(word, context) ?? "Install it, or give its full path.";
  throw new UserError(`${word}: command not found.`, remedy, 127);
}

const ELF_MACHINES: Record<string, number> = { x64: 62, arm64: 183 };
const ELF_INTERPRETER = 3;

function isLoadableElf(head: Buffer): boolean {
  if (head.length < 64 || head.toString("latin1", 0, 6) !== "\x7fELF\x02\x01") return false;
  if (![2, 3].includes(head.readUInt16LE(16)) || head.readUInt16LE(18) !== ELF_MACHINES[process.arch]) return false;
  const [table, entrySize, entries] = [head.readUInt32LE(32), head.readUInt16LE(54), head.readUInt16LE(56)];
  if (entrySize !== 56 || entries === 0 || table + entries * entrySize > head.length) return false;
  for (let at = table; at < table + entries * entrySize; at += entrySize) {
    if (head.readUInt32LE(at) !== ELF_INTERPRETER) continue;
    const start = head.readUInt32LE(at + 8);
    return isExecutable(head.toString("utf8", start, start + head.readUInt32LE(at + 32) - 1));
  }
  return true;
}

type Machine = Pick<NodeJS.Process, "platform" | "arch">;

/** A failed execve aborts Node, so a program replaces envgate only if the kernel is sure to take it. */
export function kernelCanRun(program: string, machine: Machine = process, depth = 0): boolean {
  const isMac = machine.platform === "darwin";
  const head = readHead(program, 4096);
  const interpreter = interpreterOf(head.subarray(0, 256));
  if (interpreter === undefined) return isMac ? isLoadableMachO(program, head, machine.arch) : isLoadableElf(head);
  // macOS refuses a script whose interpreter is a script.
  const mostScripts = isMac ? 1 : 2;
  return depth < mostScripts && isExecutable(interpreter) && kernelCanRun(interpreter, machine, depth + 1);
}
