// How `envgate allow` finds the running launches. It only tells each to read the stored list again, so whoever else
// reaches a launch's socket gains nothing.
import { rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parseJson, strictJson } from "../base/data";
import { orUndefined } from "../base/errors";
import type { Host } from "../base/host";
import { listFolder, statOf, tryReadText, writeAtomically } from "../system/files";
import { isGone, isStopped, ownName, pidOf } from "../system/lock-owner";
import { allowFolder } from "./store";

export const GREETING = "allow";

/** A launch may have to ask `gh` for a token, or search a large folder. */
const PATIENCE_MS = 20_000;

export interface Registration {
  readonly socket: string;
  readonly project: string;
  /** The agent's id, or the command's program. */
  readonly name: string;
}

/** `unneeded` means that the launch does not withhold the thing. */
export type Effect = "live" | "next-command" | "unneeded" | "restart";

export interface Answer {
  /** By the allowance's key, for those that have changed during the launch. */
  readonly effects: Readonly<Record<string, { readonly effect: Effect; readonly reason?: string }>>;
  /** The command that starts it again with its conversation. */
  readonly resume: string;
}

const folderOf = (host: Host): string => join(allowFolder(host), "launches");

/** Gives the function that takes it back. */
export function register(host: Host, registration: Registration): () => void {
  const file = join(folderOf(host), ownName());
  writeAtomically(file, JSON.stringify(registration));
  return () => rmSync(file, { force: true });
}

export interface RunningLaunch extends Registration {
  readonly pid: number;
  readonly isStopped: boolean;
}

export function runningLaunches(host: Host): RunningLaunch[] {
  const owners = listFolder(folderOf(host)).filter((owner) => !owner.endsWith(".tmp"));
  return owners.flatMap((owner) => {
    const file = join(folderOf(host), owner);
    if (isGone(owner, statOf(file)?.mtimeMs ?? 0)) return orUndefined(() => rmSync(file)) ?? [];
    const { socket, project, name } = parseJson(tryReadText(file));
    const registration = { socket: String(socket), project: String(project), name: String(name) };
    return { ...registration, pid: pidOf(owner), isStopped: isStopped(owner) };
  });
}

/** Undefined if it did not answer. One that is stopped, as by Ctrl-Z, reads the message when it goes on. */
export async function tellLaunch(launch: RunningLaunch): Promise<Answer | undefined> {
  const socket = connect(launch.socket).end(`${GREETING}\n`);
  socket.setTimeout(launch.isStopped ? 50 : PATIENCE_MS, () => socket.destroy());
  return strictJson(await text(socket).catch(() => "")) as Answer | undefined;
}
