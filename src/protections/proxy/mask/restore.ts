// Puts values in the place of their masks in one file's text. It is pure.
import { fileType } from "../../../credentials/content/format";
import { SecretMatcher } from "../../../policy/matcher/matcher";
import { MASK } from "./labels";
import { isSpellingOf, type Place, placeBetween, spell } from "./spelling";

/** A value that the model was sent a mask for. */
export interface MaskedValue {
  readonly name: string;
  readonly tag: string;
  readonly text: string;
  /** It is a part or an encoding of a secret, and is written as it is. */
  readonly isExcerpt: boolean;
}

/** How a file wrote a value. The start of the line tells two spellings in one kind of place apart. */
export interface Occurrence {
  readonly before: string;
  readonly place: Place;
  readonly written: string;
}

/** By tag. A value is listed even if none of its spellings could be noted. */
export type Occurrences = Record<string, Occurrence[]>;

const LONGEST_CONTEXT = 300;
const MOST_OCCURRENCES = 20;

const lastLine = (text: string): string => text.slice(-LONGEST_CONTEXT).split("\n").at(-1) ?? "";
const firstLine = (text: string): string => text.split(/\r?\n/, 1)[0] ?? "";

export const matcherOf = (values: readonly MaskedValue[]): SecretMatcher<MaskedValue> =>
  new SecretMatcher(values.map((owner) => ({ owner, texts: [owner.text] })));

export function occurrencesIn(text: string, matcher: SecretMatcher<MaskedValue>): Occurrences {
  const bytes = Buffer.from(text);
  const found: Occurrences = {};
  for (const { owner, start, end } of matcher.allMatches(bytes)) {
    const occurrences = found[owner.tag] ?? [];
    found[owner.tag] = occurrences;
    const written = bytes.toString("utf8", start, end);
    if (occurrences.length >= MOST_OCCURRENCES || !isSpellingOf(written, owner.text)) continue;
    const before = lastLine(bytes.toString("utf8", Math.max(0, start - 4 * LONGEST_CONTEXT), start));
    const place = placeBetween(before, firstLine(bytes.toString("utf8", end, end + LONGEST_CONTEXT)));
    if (!occurrences.some((it) => it.before === before && it.written === written))
      occurrences.push({ before, place, written });
  }
  return found;
}

export interface Restored {
  readonly text: string;
  readonly restored: readonly MaskedValue[];
  /** The masks that are still in it, with their tags. */
  readonly left: readonly { readonly mask: string; readonly tag: string | undefined }[];
}

/** `valueOfTag` gives the value for a tag, if this file may have it. `earlier` is how the file wrote its values before. */
export function restoreText(
  path: string,
  text: string,
  valueOfTag: (tag: string) => MaskedValue | undefined,
  earlier: Occurrences,
): Restored {
  const { format } = fileType(path, text);
  // Compose would take a lone $ for the start of a variable.
  const isCompose = /compose[\w.-]*\.ya?ml$/.test(path);
  const restored = new Set<MaskedValue>();
  const left: { mask: string; tag: string | undefined }[] = [];
  const pieces: string[] = [];
  let [before, done] = ["", 0];
  for (const { 0: mask, 2: tag, index } of text.matchAll(MASK)) {
    const value = tag === undefined ? undefined : valueOfTag(tag);
    const between = text.slice(done, index);
    const end = index + mask.length;
    // The lines were noted with their secrets in place, so each is compared with what has been restored so far.
    before = lastLine(before + between);
    const after = firstLine(text.slice(end, end + LONGEST_CONTEXT));
    const place = placeBetween(before, after);
    const alike = (value && earlier[value.tag]?.filter((it) => it.place === place)) || [];
    const known = value?.isExcerpt ? value.text : (alike.find((it) => it.before === before) ?? alike[0])?.written;
    const spelling = known
      ? { text: known, replacesQuotes: false }
      : value &&
        spell(isCompose && place !== "url" ? value.text.replaceAll("$", "$$$$") : value.text, before, after, format);
    if (value && spelling) restored.add(value);
    else left.push({ mask, tag });
    const quotes = spelling?.replacesQuotes ? 1 : 0;
    pieces.push(between.slice(0, between.length - quotes), spelling?.text ?? mask);
    before = before.slice(0, before.length - quotes) + pieces.at(-1);
    done = end + quotes;
  }
  return { text: pieces.join("") + text.slice(done), restored: [...restored], left };
}
