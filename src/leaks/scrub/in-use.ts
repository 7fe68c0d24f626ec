// Which transcripts a running agent may still write. It would go on writing the file that a scrub has replaced.
import { basename, dirname, join } from "node:path";
import { parseJson } from "../../base/data";
import { ancestors, type Host } from "../../base/host";
import { memoized } from "../../base/memoized";
import { isUnder } from "../../base/paths";
import { expandWildcards } from "../../credentials/wildcards";
import { statOf, tryReadText } from "../../system/files";
import { openAmong } from "../../system/open-files";
import { signalProcess } from "../../system/spawn";
import type { Transcript } from "../transcripts/locate";

interface Session {
  /** Claude's own folder. */
  readonly folder: string;
  readonly id: string;
  readonly startedAt: number;
}

/** Claude opens a transcript only for each write, and notes its running sessions in `sessions/PID.json`. */
const runningSessionsIn = (folder: string): Session[] =>
  expandWildcards(folder, "sessions/*.json").flatMap((file) => {
    const { pid, sessionId, startedAt } = parseJson(tryReadText(file));
    const isRunning = typeof pid === "number" && pid > 0 && typeof sessionId === "string" && signalProcess(pid, 0);
    return isRunning ? { folder, id: sessionId, startedAt: Number(startedAt) } : [];
  });

/** The history and a shell's snapshot are not named after their session. */
function isOfSession({ path, modifiedAt }: Transcript, { folder, id, startedAt }: Session): boolean {
  const isShared = basename(path) === "history.jsonl" || isUnder(join(folder, "shell-snapshots"), path);
  return path.includes(id) || (isShared && modifiedAt >= startedAt);
}

export async function inUseAmong(host: Host, transcripts: readonly Transcript[]): Promise<Set<Transcript>> {
  const filesOf = ({ path }: Transcript): string[] => [path, `${path}-wal`, `${path}-shm`].filter(statOf);
  const open = await openAmong(host, transcripts.flatMap(filesOf));
  const sessionsIn = memoized(runningSessionsIn);
  const isInUse = (transcript: Transcript): boolean =>
    filesOf(transcript).some((file) => open.has(file)) ||
    (transcript.agent === "claude" &&
      ancestors(host, dirname(transcript.path))
        .flatMap((folder) => sessionsIn(folder))
        .some((session) => isOfSession(transcript, session)));
  return new Set(transcripts.filter(isInUse));
}
