// Which texts give a credential away, besides its whole value.
import { secretParts } from "./classify";
import { decodings, findUrlSecrets, percentDecoded } from "./embedded";
import { hasPrivateKey } from "./tokens";
import { isDistinctive } from "./value-shape";

/** Logs put a prefix on each line of a key. Its first line is the same for many keys, unless it is the whole key. */
function keyLines(value: string): string[] {
  const lines = hasPrivateKey(value) ? (value.replaceAll("\\n", "\n").match(/^[A-Za-z\d+/]{60,}(?=\r?$)/gm) ?? []) : [];
  return lines.length > 1 ? lines.slice(1) : lines;
}

/** CI often holds a key file or a login as base64, and it is the decoded text that ends up in a file. */
function decodedSecrets(part: string): string[] {
  const unwrapped = part.replace(/\s/g, "");
  const texts = /^[\w+/-]+=*$/.test(unwrapped) ? decodings(unwrapped) : [];
  return texts.flatMap((text) => [
    ...secretParts(text),
    ...keyLines(text),
    /^[\w.@-]+:(\S+)\s*$/.exec(text)?.[1] ?? "",
  ]);
}

/** The value, and each secret inside it, such as a URL's password with and without its escapes. */
export const ownParts = (value: string): string[] => [
  ...new Set([...secretParts(value), ...findUrlSecrets(value).map(percentDecoded)]),
];

/** Every text that gives the credential away, and is odd enough not to occur by chance. */
export function revealingTexts(value: string): string[] {
  const parts = ownParts(value);
  const texts = [...parts, ...parts.flatMap(decodedSecrets), ...keyLines(value)];
  return [...new Set(texts)].filter(isDistinctive);
}
