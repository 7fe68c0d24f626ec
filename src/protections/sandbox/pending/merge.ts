// Applies the agent's edits of a copy to another version of the file: by key for settings, and otherwise by line.
import { updatedText } from "../../../agents/shared/settings-formats";
import { decodeText, decodeVerbatim, encodeLike, encodeVerbatim } from "../../../system/text";
import { mergeLines } from "../edits/lines";
import { type Merged, mergeEdits, type Versions } from "../edits/merge";
import { hasPlaceholder } from "../edits/withheld";
import { mergeSettings, settingsFormatOf, type Winner } from "./merge-settings";

/** Undefined unless every version is a valid settings file. */
export function mergeByKey(path: string, versions: Versions, winner: Winner): Merged | undefined {
  const format = settingsFormatOf(path);
  const parse = (bytes: Buffer) => format?.parse(decodeText(bytes));
  const [base, edited, current] = [parse(versions.base), parse(versions.edited), parse(versions.current)];
  if (!format || !base || !edited || !current) return undefined;
  const { settings, refused } = mergeSettings({ base, edited, current }, winner);
  const before = decodeText(versions.current);
  const text = updatedText(format, before, () => settings) ?? before;
  const problems = [
    refused.length > 0 && `kept your ${refused.join(", ")}, which you have changed since or which holds a secret`,
    hasPlaceholder(text) && !hasPlaceholder(before) && "a new key has a placeholder where you must fill in a value",
  ];
  return {
    content: text === before ? versions.current : encodeLike(versions.current, text),
    problems: problems.filter((problem) => problem !== false),
  };
}

/** For two copies, neither of which is the real file. */
export function mergeCopies(path: string, versions: Versions, winner: "edited" | "current"): Buffer {
  if (versions.base.equals(versions.current)) return versions.edited;
  const byKey = mergeByKey(path, versions, winner);
  if (byKey) return byKey.content;
  const linesOf = (version: keyof Versions): string[] => decodeVerbatim(versions[version]).split("\n");
  const loser = winner === "edited" ? "current" : "edited";
  return encodeVerbatim(versions.edited, mergeLines(linesOf("base"), linesOf(loser), linesOf(winner)).lines.join("\n"));
}

/** What the real file is to hold. It keeps every secret, and every change of the user's. */
export function mergeIntoReal(path: string, versions: Versions): Merged {
  if (versions.base.equals(versions.current)) return { content: versions.edited, problems: [] };
  const byKey = mergeByKey(path, versions, "secrets");
  if (byKey && !path.endsWith(".toml")) return byKey;
  if (!byKey && settingsFormatOf(path))
    return { content: versions.current, problems: ["no edit was applied, as one of its versions is not valid"] };
  const byLine = mergeEdits({ readAs: path, keep: [] }, versions);
  if (!byKey) return byLine;
  // TOML that is written from its keys loses its comments, so the merge by line is better wherever it means the same.
  const meaning = ({ content }: Merged): string => JSON.stringify(settingsFormatOf(path)?.parse(decodeText(content)));
  return meaning(byLine) === meaning(byKey) ? { ...byKey, content: byLine.content } : byKey;
}
