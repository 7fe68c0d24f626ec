// Finds the secrets in a text of any format by their shape and their labels, and replaces them.
import { SecretMatcher } from "../matcher/matcher";
import { findPairedSecrets, findUrlSecrets } from "./embedded";
import { findTokens } from "./tokens";
import { WITHHELD_FILLER } from "./value-shape";

/** What stands for a secret in a copy of a file. Programs may rely on this text. */
export const WITHHELD = WITHHELD_FILLER;

export const secretsInText = (text: string): string[] => [
  ...findTokens(text),
  ...findUrlSecrets(text),
  ...findPairedSecrets(text),
];

export function redact(text: string, secrets: readonly string[] = secretsInText(text)): string {
  if (secrets.length === 0) return text;
  return new SecretMatcher([{ owner: WITHHELD, texts: secrets }], "exact").replace(text, () => WITHHELD);
}
