// Which transcripts a running agent may still write. It would go on writing the file that a scrub has replaced.

import { basename, dirname, join } from "node:path";
import { agentById } from "../../agents";
import { parseJson } from "../../base/data";
import { ancestors, type Host } from "../../base/host";
import { memoized } from "../../base/memoized";
import { isUnder } from "../../base/paths";
import { expandWildcards } from "../../credentials/wildcards";
import { statOf, tryReadText } from "../../system/files";
import { openAmong, sandboxRoots } from "../../system/open-files";
import { signalProcess } from "../../system/spawn";
import type { Transcript } from "../transcripts/locate";

interface Session {
  readonly id: string;
  readonly startedAt: number;
}

/** Under the guard an agent's notes are private to its launch, and have the process ids of the sandbox. */
function runningSessions(notes: string, sandboxes: readonly string[]): Session[] {
  const notedIn = (root: string, isAlive: (pid: number) => boolean): Session[] =>
    expandWildcards(root + dirname(notes), basename(notes)).flatMap((file) => {
      const { pid, sessionId, startedAt } = parseJson(tryReadText(file));
      const isRunning = typeof pid === "number" && pid > 0 && typeof sessionId === "string" && isAlive(pid);
      return isRunning ? { id: sessionId, startedAt: Number(startedAt) } : [];
    });
  return [
    ...notedIn("", (pid) => signalProcess(pid, 0)),
    ...sandboxes.flatMap((root) => notedIn(root, (pid) => statOf(`${root}/proc/${pid}`) !== undefined)),
  ];
}

/** The agent's folder may have been moved, so each folder above the transcript is tried. */
function isOfRunningSession(
  host: Host,
  { agent, path, modifiedAt }: Transcript,
  sessionsIn: (notes: string) => Session[],
): boolean {
  const notes = agentById(agent).sessionNotes;
  if (!notes) return false;
  return ancestors(host, dirname(path)).some((folder) => {
    const isShared = notes.shared.some((name) => isUnder(join(folder, name), path));
    const writes = ({ id, startedAt }: Session): boolean => path.includes(id) || (isShared && modifiedAt >= startedAt);
    return sessionsIn(join(folder, notes.files)).some(writes);
  });
}

export async function inUseAmong(host: Host, transcripts: readonly Transcript[]): Promise<Set<Transcript>> {
  const filesOf = ({ path }: Transcript): string[] => [path, `${path}-wal`, `${path}-shm`].filter(statOf);
  const open = await openAmong(host, transcripts.flatMap(filesOf));
  const isOpen = (transcript: Transcript): boolean => filesOf(transcript).some((file) => open.has(file));
  const sandboxes = sandboxRoots();
  const sessionsIn = memoized((notes) => runningSessions(notes, sandboxes));
  return new Set(transcripts.filter((it) => isOpen(it) || isOfRunningSession(host, it, sessionsIn)));
}
