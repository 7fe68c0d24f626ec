// Takes the secrets that a sweep found out of the transcripts.
import { setImmediate } from "node:timers/promises";
import { errorCode } from "../../base/errors";
import { withProgress } from "../../report/progress";
import { isDatabase } from "../search/database";
import type { Target } from "../targets/target";
import { isJsonLines } from "../transcripts/damage";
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

/** A token that was found by its shape may be in other transcripts in base64, which only a second sweep shows. */
export async function withAllSpellings(sweep: Sweep): Promise<Sweep> {
  const { leaks, doubtful } = await sweep.secrets();
  const tokens = [...leaks, ...doubtful].filter(({ shape }) => shape);
  if (tokens.length === 0) return sweep;
  const again = new Sweep(sweep.settings, sweep.input, tokens);
  await again.run();
  return again;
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
  if (errorCode(error) === "SQLite3Error")
    return "SQLite refused the change, as it does for a damaged file or a full disk";
  return `it could not be rewritten (${errorCode(error)})`;
}

/** Searches again, since a secret that is split over records or by colour codes is found but cannot be replaced. */
async function stillHolding(sweep: Sweep, scrubbed: readonly Transcript[]): Promise<Transcript[]> {
  const again = new Sweep(sweep.settings, { ...sweep.input, transcripts: scrubbed, unreadable: [] }, sweep.tokens);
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
        if (transcript.isBehindLink && !isJsonLines(transcript.path) && !isDatabase(transcript.path))
          throw new CannotScrub("a link leads to it, and it may be a file of your own");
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
