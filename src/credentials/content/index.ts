// The secrets in a file's text. A path is judged by its ending, with either kind of slash.

import { WITHHELD } from "../../policy/detect/redact";
import { revealingTexts } from "../../policy/detect/secret-parts";
import { hasPrivateKey } from "../../policy/detect/tokens";
import { SecretMatcher } from "../../policy/matcher/matcher";
import { byPosition, type Finding, type Span } from "./field";
import { fileType } from "./format";
import { printableName } from "./plausible";
import { findKeyBlocks } from "./private-keys";
import { outside, readFields } from "./read";
import { bareSecret, scan } from "./scan";

export interface FileSecret {
  /** The key or variable that holds it. */
  readonly name: string | undefined;
  readonly value: string;
}

const GOOGLE_ACCOUNT = /"type"\s*:\s*"(service_account|authorized_user)"/;

/** Whether nothing of the file is worth showing: by its name, or as a private key, a service account or one token. */
export function isAllSecret(path: string, text: string): boolean {
  const file = fileType(path, text);
  if (file.kind !== undefined) return file.kind === "secret";
  if (bareSecret(path, text, file) !== undefined) return true;
  if (file.format === "json") {
    if (GOOGLE_ACCOUNT.test(text)) return /"(private_key|refresh_token)"\s*:\s*"[^"]/.test(text);
    return text.includes('"kty"') && hasPrivateKey(text);
  }
  if (file.format !== "text") return false;
  if (/^\uFEFF?(PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1)/m.test(text)) return true;
  return findKeyBlocks(text).some(({ start }) => start === 0 || /[\n\uFEFF]/.test(text[start - 1] ?? ""));
}

/** Each secret once for each key that holds it. Of a URL with a password, the secret is the password. */
export function secretsInFile(path: string, text: string): FileSecret[] {
  const file = fileType(path, text);
  const bare = bareSecret(path, text, file);
  if (bare !== undefined) return [{ name: undefined, value: bare }];
  if (/^\uFEFF?PuTTY-User-Key-File-\d/.test(text)) return [{ name: undefined, value: text.trim() }];
  const { findings, unplaced } = scan(text, file);
  const secrets = new Map<string, FileSecret>();
  for (const { name, value } of [...findings, ...unplaced]) {
    secrets.set(`${name}\0${value}`, { name: printableName(name), value });
  }
  return [...secrets.values()];
}

/** A short password of words alone, such as `my_app`, is often the name of the user and the database too. */
const isSearchable = (text: string): boolean => !/^[A-Za-z_-]{0,15}$/.test(text) && !WITHHELD.includes(text);

type Edit = Span & { readonly text: string };

/** Where edits overlap, the first covers them all. `between` is given the text that no edit touches. */
function applied(text: string, edits: readonly Edit[], between: (text: string) => string): string {
  let [result, done] = ["", 0];
  for (const edit of edits) {
    if (edit.start >= done) result += between(text.slice(done, edit.start)) + edit.text;
    done = Math.max(done, edit.end);
  }
  return result + between(text.slice(done));
}

/**
 * The text with its secrets replaced, but for those of the keys in `keep`, and with nothing else changed.
 * Undefined if the file is binary or all secret, or if the result would not parse or would still hold a secret.
 */
export function redactFile(path: string, text: string, keep: readonly string[]): string | undefined {
  if (text.includes("\0") || isAllSecret(path, text)) return undefined;
  const isKept = ({ name }: Pick<Finding, "name">): boolean => name !== undefined && keep.includes(name);
  const file = fileType(path, text);
  const before = scan(text, file);
  const secrets = [...before.findings, ...before.unplaced].filter((item) => !isKept(item));
  if (secrets.length === 0) return text;

  const replaced = before.findings.filter((item) => !isKept(item));
  const kept = outside([...before.fields, ...before.findings].filter(isKept).sort(byPosition), replaced);
  const edits = [
    ...replaced.map(({ start, end, standIn }) => ({ start, end, text: standIn ?? WITHHELD })),
    ...kept.map(({ start, end }) => ({ start, end, text: text.slice(start, end) })),
  ];
  const texts = secrets.flatMap(({ value }) => revealingTexts(value)).filter(isSearchable);
  const copies = new SecretMatcher([{ owner: WITHHELD, texts: [...new Set(texts)] }]);
  const result = applied(text, edits.sort(byPosition), (rest) => copies.replace(rest, () => WITHHELD));

  const after = scan(result, file);
  const isClean = [...after.findings, ...after.unplaced].every(isKept);
  return isClean && (!before.isValid || readFields(result, file.format).isValid) ? result : undefined;
}
