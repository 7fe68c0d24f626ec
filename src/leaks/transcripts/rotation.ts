// The sweep's entry for each secret: what it is, where it is kept, and which agent saw it when and how often.
import { count } from "../../base/text";
import { localTime } from "../../protections/audit/report";
import type { Finding, SeenBy } from "../../report/check";
import { shapeInWords } from "../findings";
import type { Tally } from "../search/tally";
import { reportedNames, type SearchSettings } from "../targets";
import { guessedShapeOf, isGuessed, mainFileOf, shapeOf, type Target } from "../targets/target";
import type { Transcript } from "./locate";
import type { MaskHistory, Moment } from "./masked";
import { folderOfConversation } from "./projects";

/** One secret in one transcript. */
export interface Sighting {
  readonly transcript: Transcript;
  readonly tally: Tally;
  /** It is in a database's table or in an archive, so its line is not the file's. */
  readonly isInside: boolean;
}

interface Context {
  readonly settings: SearchSettings;
  readonly history: MaskHistory | undefined;
  /** For a name or a path that people read. */
  mask(text: string): string;
  maskPath(path: string): string;
}

const timesOf = ({ tally, transcript }: Sighting): number[] =>
  [...tally.times].map((time) => time ?? transcript.modifiedAt);

const latest = (times: readonly number[]): number => times.reduce((a, b) => Math.max(a, b));

/** Each later request repeats the conversation, so its last change counts as much as the record with the secret. */
function momentsOf(sighting: Sighting): Moment[] {
  const folder = folderOfConversation(sighting.transcript.path);
  const times = [...timesOf(sighting), ...(folder ? [sighting.transcript.modifiedAt] : [])];
  return times.map((time) => ({ time, folder }));
}

function seenBy({ history }: Context, target: Target, agent: string, sightings: readonly Sighting[]): SeenBy {
  const times = sightings.flatMap(timesOf);
  return {
    agent,
    count: sightings.reduce((sum, { tally }) => sum + tally.count, 0),
    files: new Set(sightings.map(({ transcript }) => transcript)).size,
    first: new Date(times.reduce((a, b) => Math.min(a, b))).toISOString(),
    last: new Date(latest(times)).toISOString(),
    masked: history?.share(target, agent, sightings.flatMap(momentsOf)) ?? "never",
  };
}

const MASKED = {
  always: "; the audit log shows that the mask kept it from the model",
  sometimes: "; the audit log shows the mask for only some of these",
  never: "",
};

/** Such as "claude, 3 times in 2 files, on 2025-03-01". */
export function seenInWords({ agent, count: times, files, first, last, masked }: SeenBy): string {
  const [from, to] = [first, last].map((time) => localTime(time).slice(0, "2025-03-01".length));
  const when = from === to ? `on ${from}` : `from ${from} to ${to}`;
  return `${agent}, ${times === 1 ? "once" : `${times} times`} in ${count(files, "file")}, ${when}${MASKED[masked]}`;
}

function titleOf({ settings, mask }: Context, target: Target): string {
  const shape = shapeOf(target);
  if (shape && isGuessed(target)) return shapeInWords(shape);
  const key = target.variables.length > 0 ? undefined : mainFileOf(target)?.key;
  const name = key ? mask(key) : reportedNames(settings, target).map(mask).join(", ");
  return shape ? `${name} (${shapeInWords(shape)})` : name;
}

function entryOf(context: Context, target: Target, sightings: readonly Sighting[]): Finding {
  const { settings, mask, maskPath } = context;
  const agents = [...new Set(sightings.map(({ transcript }) => transcript.agent))];
  const ofAgent = (agent: string): Sighting[] => sightings.filter(({ transcript }) => transcript.agent === agent);
  const seen = agents.map((agent) => seenBy(context, target, agent, ofAgent(agent)));
  const keptIn = [...target.variables.map((name) => `$${name}`), ...target.files.map(({ real }) => mask(real))];
  const newest = sightings.reduce((a, b) => (latest(timesOf(b)) > latest(timesOf(a)) ? b : a));
  const title = titleOf(context, target);
  const kept = keptIn.length > 0 ? `kept in ${keptIn.join(", ")}` : "kept in no place that envgate knows";
  return {
    message: `${title}, ${kept}, was seen by ${seen.map(seenInWords).join(", and by ")}`,
    file: maskPath(newest.transcript.path),
    line: newest.isInside ? undefined : newest.tally.lines[0],
    variable: guessedShapeOf(target) ? undefined : mask(reportedNames(settings, target)[0] ?? ""),
    secret: { title, keptIn, seenBy: seen },
  };
}

const isAlwaysMasked = ({ secret }: Finding): boolean => secret?.seenBy.every((it) => it.masked === "always") === true;

const lastSeen = ({ secret }: Finding): number => latest(secret?.seenBy.map(({ last }) => Date.parse(last)) ?? [0]);

/** The most urgent come first: those that a model was sent, and among them those that are still in use. */
export function toRotate(
  context: Context,
  targets: readonly Target[],
  sightings: ReadonlyMap<Target, readonly Sighting[]>,
): Finding[] {
  const rank = (it: Finding): number => 2 * Number(isAlwaysMasked(it)) + Number(it.secret?.keptIn.length === 0);
  return targets
    .map((target) => entryOf(context, target, sightings.get(target) ?? []))
    .sort((a, b) => rank(a) - rank(b) || lastSeen(b) - lastSeen(a));
}
