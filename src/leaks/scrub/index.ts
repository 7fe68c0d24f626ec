// Takes the secrets that a sweep found out of the transcripts.
import { setImmediate } from "node:timers/promises";
import { errorCode } from "../../base/errors";
import { withProgress } from "../../report/progress";
import { statOf } from "../../system/files";
import type { Target } from "../targets/target";
import { isDamaged } from "../transcripts/damage";
import type { Transcript } from "../transcripts/locate";
import { Sweep } from "../transcripts/sweep";
import { Filler } from "./filler";
import { inUseAmong } from "./in-use";
import { CannotScrub } from "./refusal";
import { scrubFile } from "./replace";

export interface Scrubbed {
  readonly done: readonly Transcript[];
  /** Why each of the others still holds a secret. */
  readonly left: ReadonlyMap<Transcript, string>;
}

/** The secrets in each transcript that has any. */
export async function secretsByTranscript(sweep: Sweep): Promise<Map<Transcript, Target[]>> {
  const { leaks, doubtful } = await sweep.secrets();
  const secrets = new Map<Transcript, Target[]>();
  for (const target of [...leaks, ...doubtful])
    for (const transcript of new Set(sweep.sightings.get(target)?.map((it) => it.transcript)))
      secrets.set(transcript, [...(secrets.get(transcript) ?? []), target]);
  return secrets;
}

/** SQLite's own message may quote a row. */
function reasonOf(error: unknown): string {
  if (error instanceof CannotScrub) return error.message;
  if (errorCode(error) === "SQLite3Error") return "SQLite could not rewrite it: it is damaged, or the disk is full";
  return `it could not be rewritten (${errorCode(error)})`;
}

/** Searches again, since a secret that is split over records or by colour codes is found but cannot be replaced. */
async function stillHolding(sweep: Sweep, scrubbed: readonly Transcript[]): Promise<Transcript[]> {
  const again = new Sweep(sweep.settings, { ...sweep.input, transcripts: scrubbed, unreadable: [] });
  await again.run();
  return [...(await secretsByTranscript(again)).keys()];
}

export async function scrub(sweep: Sweep, secrets: ReadonlyMap<Transcript, readonly Target[]>): Promise<Scrubbed> {
  const left = new Map<Transcript, string>();
  const scrubbed: Transcript[] = [];
  // The user may have taken a while to answer, so this is asked only now.
  const inUse = await inUseAmong(sweep.settings.host, [...secrets.keys()]);
  async function scrubAll(): Promise<void> {
    for (const [transcript, targets] of secrets) {
      try {
        if (inUse.has(transcript)) throw new CannotScrub("it is in use; close its agent and scrub again");
        if (isDamaged({ ...transcript, size: statOf(transcript.path)?.size ?? 0 }))
          throw new CannotScrub("it is damaged");
        scrubFile(transcript, new Filler(targets));
        scrubbed.push(transcript);
      } catch (error) {
        left.set(transcript, reasonOf(error));
      }
      await setImmediate();
    }
  }
  await withProgress(() => `scrubbed ${scrubbed.length} of ${secrets.size} files`, scrubAll);
  for (const transcript of await stillHolding(sweep, scrubbed))
    left.set(transcript, "a secret in it is split up, and could not be replaced; delete the file");
  return { done: scrubbed.filter((it) => !left.has(it)), left };
}
