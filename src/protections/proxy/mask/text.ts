// Masks one text.
import { secretsInText, type TextSecret } from "../../../credentials/content/text";
import { percentDecoded } from "../../../policy/detect/embedded";
import { type Match, replaceMatches } from "../../../policy/matcher/matcher";
import { UnreadableBody } from "./body";
import { type Dump, dumpIn } from "./hex-dump";
import { maskOf } from "./labels";
import type { KnownSecret, Registry } from "./registry";
import { isSpellingOf } from "./spelling";

export const MOST_MATCHES = 200_000;

/** A secret that a text shows by its content. The offsets are in bytes. */
export type Finding = Match<Pick<TextSecret, "value" | "name" | "kind" | "evidence" | "isOftenPublic">>;

export interface MaskedText {
  readonly bytes: Buffer;
  /** The secrets whose masks it has. */
  readonly secrets: readonly KnownSecret[];
  /** The secrets of which it has a masked excerpt. */
  readonly excerpted: readonly KnownSecret[];
}

/** A slice of a string would keep all of that string in memory. */
const copyOf = (text: string): string => Buffer.from(text).toString();

function findingsInPlainText(text: string): Finding[] {
  let [done, doneBytes] = [0, 0];
  const inBytes = (offset: number): number => {
    doneBytes += Buffer.byteLength(text.slice(done, offset));
    done = offset;
    return doneBytes;
  };
  return secretsInText(text).map(({ start, end, value, name, ...rest }) => {
    const isInUrl = text[start - 1] === ":" && text[end] === "@";
    const owner = { ...rest, value: copyOf(isInUrl ? percentDecoded(value) : value), name: name && copyOf(name) };
    return { owner, start: inBytes(start), end: inBytes(end) };
  });
}

/** The lines of a dump that show any of these bytes. A dump is ASCII, but what comes before it need not be. */
function inLines<Owner>(text: string, { lines }: Dump, matches: readonly Match<Owner>[]): Match<Owner>[] {
  const sorted = matches.toSorted((a, b) => a.start - b.start);
  let [next, done, extraBytes] = [0, 0, 0];
  return lines.flatMap(({ start, end, from, to }) => {
    while ((sorted[next]?.end ?? Number.POSITIVE_INFINITY) <= from) next++;
    const match = sorted[next];
    if (!match || match.start >= to) return [];
    extraBytes += Buffer.byteLength(text.slice(done, start)) - (start - done);
    done = start;
    return { owner: match.owner, start: start + extraBytes, end: end + extraBytes };
  });
}

export function findingsIn(text: string): Finding[] {
  const dump = dumpIn(text);
  const inDump = dump ? inLines(text, dump, findingsInPlainText(dump.bytes.toString())) : [];
  // Text in UTF-16 has a zero after each letter. These findings get no place, since the registry sees through zeros.
  const wide = /\0.\0.\0.\0/.test(text) ? findingsInPlainText(text.replaceAll("\0", "")) : [];
  return [...findingsInPlainText(text), ...inDump, ...wide.map(({ owner }) => ({ owner, start: 0, end: 0 }))];
}

export function knownIn(bytes: Buffer, registry: Registry): Match<KnownSecret>[] {
  const matches: Match<KnownSecret>[] = [];
  for (const match of registry.matchesIn(bytes))
    if (matches.push(match) > MOST_MATCHES)
      throw new UnreadableBody(413, `one text in it has over ${MOST_MATCHES} matches of secrets`);
  return matches;
}

/** Matches that overlap, as one span with all of their secrets. The first is the one that starts the span. */
function groupsOf(matches: Match<KnownSecret>[]): { owner: KnownSecret[]; start: number; end: number }[] {
  const groups: { owner: KnownSecret[]; start: number; end: number }[] = [];
  for (const { owner, start, end } of matches.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = groups.at(-1);
    if (!last || start >= last.end) groups.push({ owner: [owner], start, end });
    else {
      last.end = Math.max(last.end, end);
      if (last.owner.length < 8 && !last.owner.includes(owner)) last.owner.push(owner);
    }
  }
  return groups;
}

/** Undefined if nothing in it has to be masked. The registry must know the findings. */
export function maskText(text: string, findings: readonly Finding[], registry: Registry): MaskedText | undefined {
  const bytes = Buffer.from(text);
  const dump = dumpIn(text);
  const found = findings.flatMap((finding) => {
    const owner = registry.byText(finding.owner.value);
    return owner && !owner.isHarmless && finding.end > 0 ? { ...finding, owner } : [];
  });
  const inDump = dump ? inLines(text, dump, knownIn(dump.bytes, registry)) : [];
  const groups = groupsOf([...knownIn(bytes, registry), ...found, ...inDump]);
  if (groups.length === 0) return undefined;

  const secrets = new Set<KnownSecret>();
  const excerpted = new Set<KnownSecret>();
  const masks = groups.map(({ owner: owners, start, end }) => {
    const written = bytes.toString("utf8", start, end);
    const first = owners[0] as KnownSecret;
    const whole = owners.find((it) => it.text === written) ?? owners.find((it) => isSpellingOf(written, it.text));
    const secret = whole ?? registry.add(written, first.name, "excerpt");
    secrets.add(secret);
    if (!whole) excerpted.add(first);
    return { owner: maskOf(secret), start, end };
  });
  return { bytes: replaceMatches(bytes, masks, String), secrets: [...secrets], excerpted: [...excerpted] };
}
