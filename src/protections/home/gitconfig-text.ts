// Writes envgate's lines into a separate home's .gitconfig, and keeps every other line.

import { BLOCK_BEGIN, BLOCK_END } from "../../base/planned-file";
import { gitSettingText, splitKey } from "../../base/quote";
import type { GitEntry } from "../../system/git";

/** git adds a key beside the others of its section, so each line is marked. A line that git changes loses the mark. */
const MARK = " # envgate v1: rewritten at each launch";

/** What 0.1.0 wrote in its block. It quoted every value, which git itself seldom does. */
const UNMARKED_LINE = /^\t((name|email|directory|usehttppath) = ".*"|helper = "[\w./-]*")\n/gm;

/** Each line of these adds a value. For any other key the last line wins. */
const LIST_KEY = /^safe\.directory$|\.(helper|insteadof|pushinsteadof)$/;

const headerOf = (key: string): string => gitSettingText({ key, value: "" }).split("\n", 1)[0] ?? "";

function withoutOldBlock(text: string): string {
  if (!text.startsWith(BLOCK_BEGIN)) return text;
  const [block = "", ...rest] = text.slice(BLOCK_BEGIN.length).split(BLOCK_END);
  return block.replace(UNMARKED_LINE, "") + rest.join("");
}

/** The sections that hold something of the user's, without envgate's lines. */
function ownSections(text: string): string[] {
  const lines = withoutOldBlock(text).split("\n");
  const sections = lines
    .filter((line) => !line.endsWith(MARK))
    .join("\n")
    .split(/^(?=\[)/m);
  return sections.filter((section) => !/^\[.*\]$/.test(section.trim()) || /\].*\]/.test(section));
}

function setsKey(sections: readonly string[], key: string): boolean {
  const line = new RegExp(`^[ \\t]*${splitKey(key).name}[ \\t]*(=|$)`, "im");
  return sections.some((section) => section.startsWith(headerOf(key)) && line.test(section));
}

export const hasOwnKey = (text: string, key: string): boolean => setsKey(ownSections(text), key);

export function withGitEntries(existing: string, entries: readonly GitEntry[]): string {
  const own = ownSections(existing);
  const lastOfKey = new Map(entries.map((entry) => [entry.key, entry]));
  // `git config` refuses to change a key that a file has twice.
  const written = entries.filter(
    (entry) => LIST_KEY.test(entry.key) || (lastOfKey.get(entry.key) === entry && !setsKey(own, entry.key)),
  );
  const lines = written.map((entry) => `${gitSettingText(entry).trimEnd()}${MARK}\n`);
  return [...lines, ...own].join("");
}
