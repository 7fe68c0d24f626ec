// Puts the secrets of a text back into an edited, redacted version of it. It is pure.
import { secretsInFile } from "../../../credentials/content";
import { type Format, fileType } from "../../../credentials/content/format";
import { readFields } from "../../../credentials/content/read";
import { changesBetween, firstWord } from "./lines";
import { blocksOf, type Place, pairPlaces, placesIn } from "./places";
import { hasPlaceholder, type Redaction, type Withheld, withhold } from "./withheld";

export interface Restored {
  readonly text: string;
  /** The keys of the secrets' lines that were put back as they were. */
  readonly keptKeys: readonly string[];
  /** The edit has a new placeholder that stands for no secret. */
  readonly hasStrayPlaceholder: boolean;
}

/** Putting one line back can show that another must be. */
const MOST_ATTEMPTS = 3;

type Filled = Withheld & { readonly place: Place };

function fill(lines: readonly string[], secrets: readonly Filled[]): { text: string; filled: Filled[] } {
  const source = lines.join("\n");
  const offsets = [0];
  for (const line of lines) offsets.push((offsets.at(-1) ?? 0) + line.length + 1);
  let [text, done] = ["", 0];
  const filled = secrets.map((secret) => {
    const start = (offsets[secret.place.line] ?? 0) + secret.place.column;
    const end = start + secret.place.placeholder.length;
    const quotes = secret.isNumber && source[start - 1] === '"' && source[end] === '"' ? 1 : 0;
    text += source.slice(done, start - quotes) + secret.text;
    done = end + quotes;
    return { ...secret, start: text.length - secret.text.length };
  });
  return { text: text + source.slice(done), filled };
}

/** Each line of `base` in `wanted` takes the place of what it became, or else goes back where it was. */
function withLinesBack(
  base: readonly string[],
  edited: readonly string[],
  wanted: ReadonlySet<number>,
  pairs: ReadonlyMap<Place, Place>,
  format: Format,
): string[] {
  const keysOf = (lines: readonly string[]): string[] =>
    blocksOf(lines, format).map(({ path }, line) => `${path}\n${firstWord(lines[line])}`);
  const [baseKeys, editedKeys] = [keysOf(base), keysOf(edited)];
  const changes = changesBetween(base, edited);
  const taken = new Set([...pairs.keys()].map(({ line }) => line));
  const unchanged = new Set(base);
  const result = [...edited, undefined].map((own) => ({ inserted: [] as string[], own }));
  for (const line of [...wanted].sort((a, b) => a - b)) {
    const text = base[line] ?? "";
    const change = changes.findLast(({ start }) => start <= line) ?? { start: 0, end: 0, at: 0, lines: [] };
    const isNew = (at: number): boolean => !taken.has(at) && !unchanged.has(edited[at] ?? "");
    const inChange = line < change.end ? change.lines.map((_, index) => change.at + index) : [];
    const paired = [...pairs].filter(([, earlier]) => earlier.line === line).map(([later]) => later.line);
    const overwritten = [...inChange, ...edited.keys()].find((at) => editedKeys[at] === baseKeys[line] && isNew(at));
    const renamed = inChange.find((at) => isNew(at) && hasPlaceholder(edited[at] ?? ""));
    const replaced = paired.length > 0 ? paired : [overwritten ?? renamed].flatMap((at) => at ?? []);
    for (const at of replaced) {
      taken.add(at);
      const entry = result[at];
      if (entry) entry.own = (/^\s*/.exec(edited[at] ?? "")?.[0] ?? "") + text.trimStart();
    }
    const formerPlace =
      change.at +
      (line < change.end
        ? Math.min(line - change.start, change.lines.length)
        : change.lines.length + line - change.end);
    if (replaced.length === 0) result[formerPlace]?.inserted.push(text);
  }
  return result.flatMap(({ inserted, own }) => (own === undefined ? inserted : [...inserted, own]));
}

/** Both texts end their lines with `\n`. Undefined if the edit cannot be had with every secret intact and withheld. */
export function restoreSecrets(redaction: Redaction, real: string, edited: string): Restored | undefined {
  const before = withhold(redaction, real);
  if (!before) return undefined;
  const { readAs, keep } = redaction;
  const { format } = fileType(readAs, real);
  const base = before.redacted.split("\n");
  const earlier = placesIn(base, format);
  const secretAt = new Map(earlier.map((place, index) => [place, before.withheld[index]]));
  // The real file can hold a placeholder of its own.
  const isSecret = (place: Place): boolean => secretAt.get(place)?.text !== place.placeholder;
  const valuesIn = (text: string): string[] =>
    secretsInFile(readAs, text).flatMap(({ name = "", value }) => (keep.includes(name) ? [] : value));
  const keptLines = new Set<number>();
  let lines = edited.split("\n");

  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const later = placesIn(lines, format);
    const pairs = pairPlaces(earlier, later);
    const secrets = later.flatMap((place) => {
      const owner = pairs.get(place);
      const secret = owner && isSecret(owner) && secretAt.get(owner);
      return secret ? [{ ...secret, place }] : [];
    });
    const { text, filled } = fill(lines, secrets);
    const after = withhold(redaction, text);
    const withheldAgain = new Map(after?.withheld.map((it) => [it.start, it.text]));
    const isSafe = ({ place, start, text: secret }: Filled): boolean =>
      place.hosts === pairs.get(place)?.hosts &&
      (after ? withheldAgain.get(start) === secret : place.text === pairs.get(place)?.text);
    const found = new Set(pairs.values());
    const missing = earlier.filter((place) => isSecret(place) && !found.has(place));
    const unsafe = filled.filter((it) => !isSafe(it)).flatMap(({ place }) => pairs.get(place) ?? []);
    const wanted = new Set([...missing, ...unsafe].map(({ line }) => line));
    if (wanted.size === 0) {
      const values = new Set(valuesIn(text));
      const isBroken = keptLines.size > 0 && readFields(real, format).isValid && !readFields(text, format).isValid;
      if (!after || isBroken || !valuesIn(real).every((value) => values.has(value))) return undefined;
      const keptKeys = [...keptLines].map((line) => firstWord(base[line]) ?? `line ${line + 1}`);
      return { text, keptKeys: [...new Set(keptKeys)], hasStrayPlaceholder: pairs.size < later.length };
    }
    // A line that was put back and is still not recognised has lost its surroundings.
    if (missing.some(({ line }) => keptLines.has(line))) return undefined;
    for (const line of wanted) keptLines.add(line);
    lines = withLinesBack(base, lines, wanted, pairs, format);
  }
  return undefined;
}
