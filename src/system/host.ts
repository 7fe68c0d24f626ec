import { closeSync, openSync, readFileSync, readlinkSync, writeSync } from "node:fs";
import { orUndefined, UserError } from "../base/errors";
import { getVariable, type Host } from "../base/host";

const REPLACEMENT = "\uFFFD";

/** The fields of /proc/PID/stat by their numbers in proc(5), or undefined where there is no such file. */
export function procStat(pid: number | "self"): ((field: number) => string) | undefined {
  const text = orUndefined(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
  const fields = text?.slice(text.lastIndexOf(")") + 2).split(" ");
  return fields && ((field) => fields[field - 3] ?? "");
}

/** A /proc that was mounted for another pid namespace describes other processes. */
export const hasOwnProc = (): boolean => orUndefined(() => readlinkSync("/proc/self")) === String(process.pid);

/** Reads a NUL-separated list, and notes which entries Node's decoding would change. */
export function splitBytes(bytes: Buffer): { text: string; isIntact: boolean }[] {
  const texts = bytes.toString().split("\0");
  const raw = texts.some((text) => text.includes(REPLACEMENT)) ? bytes.toString("latin1").split("\0") : undefined;
  return texts.map((text, index) => ({ text, isIntact: !raw || Buffer.from(text).toString("latin1") === raw[index] }));
}

function startupList(file: string, fallback: () => string[]): ReturnType<typeof splitBytes> {
  const bytes = orUndefined(() => readFileSync(`/proc/self/${file}`));
  return bytes ? splitBytes(bytes) : fallback().map((text) => ({ text, isIntact: !text.includes(REPLACEMENT) }));
}

export function parseVariables(entries: ReturnType<typeof splitBytes>): Pick<Host, "env" | "undecodable"> {
  const env = new Map<string, string>();
  const undecodable = new Set<string>();
  for (const { text, isIntact } of entries) {
    const equals = text.indexOf("=", 1);
    const name = text.slice(0, equals);
    if (equals < 0 || env.has(name)) continue;
    env.set(name, text.slice(equals + 1));
    if (!isIntact) undecodable.add(name);
  }
  return { env, undecodable };
}

let startup: Pick<Host, "env" | "undecodable"> | undefined;

/** Read from /proc where possible: process.env loses invalid bytes, and takes quadratic time to list. */
export function startupVariables(): Pick<Host, "env" | "undecodable"> {
  startup ??= parseVariables(startupList("environ", () => Object.entries(process.env).map((pair) => pair.join("="))));
  return startup;
}

function workingDirectory(): string {
  try {
    return process.cwd();
  } catch {
    throw new UserError("the working directory no longer exists.", "Change to one that does.");
  }
}

export function readHost(): Host {
  const { platform } = process;
  const variables = startupVariables();
  const named = getVariable({ ...variables, platform }, platform === "win32" ? "USERPROFILE" : "HOME");
  return { ...variables, platform, cwd: workingDirectory(), home: named || accountHome() || "/nonexistent" };
}

/** The home in the password file, which ssh and others use whatever HOME says. */
export const accountHome = (): string | undefined =>
  orUndefined(() => process.getBuiltinModule("node:os").userInfo().homedir);

export function hasUndecodableArgument(): boolean {
  if (!process.argv.some((arg) => arg.includes(REPLACEMENT))) return false;
  return startupList("cmdline", () => process.argv).some(({ isIntact }) => !isIntact);
}

/**
 * Blanks what /proc/PID/environ and `ps` show of this process, which is the start-up copy and not process.env.
 * Returns false if it is still readable.
 */
export function eraseOwnEnvironment(): boolean {
  startupVariables();
  process.title = "envgate";
  const stat = procStat("self");
  if (!stat) return false;
  const [start, end] = [Number(stat(50)), Number(stat(51))];
  try {
    const memory = openSync("/proc/self/mem", "r+");
    const written = writeSync(memory, Buffer.alloc(end - start), 0, end - start, start);
    closeSync(memory);
    return written === end - start;
  } catch {
    return false;
  }
}
