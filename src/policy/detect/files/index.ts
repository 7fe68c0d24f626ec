// The secrets in users' files.
import { redact, secretsInText } from "../redact";
import { hasPrivateKey } from "../tokens";
import { fileKind } from "./names";

export { fileKind, mayHoldSecret } from "./names";

export interface FileSecret {
  /** The key or variable that holds it. */
  readonly name: string | undefined;
  readonly value: string;
}

export const isAllSecret = (path: string, text: string): boolean =>
  fileKind(path) === "secret" || (fileKind(path) === undefined && hasPrivateKey(text));

export const secretsInFile = (_path: string, text: string): FileSecret[] =>
  text.split("\n").flatMap((line) => {
    const name = /([\w.-]+)["']?\s*[=:]/.exec(line)?.[1];
    return secretsInText(line).map((value) => ({ name, value }));
  });

export function redactFile(path: string, text: string, keep: readonly string[]): string | undefined {
  if (isAllSecret(path, text)) return undefined;
  const secrets = secretsInFile(path, text).filter(({ name }) => name === undefined || !keep.includes(name));
  return redact(
    text,
    secrets.map(({ value }) => value),
  );
}
