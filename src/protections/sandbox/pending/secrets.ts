// A redacted copy holds the secrets that were passed to one launch. They must not be stored for the next.
import { redactFile, secretsInFile } from "../../../credentials/content";
import { secretsOf } from "../../../credentials/file";
import { WITHHELD } from "../../../policy/detect/redact";
import { decodeVerbatim, encodeVerbatim } from "../../../system/text";

/** `content` without the secrets of the real file at `path`. One that the agent added is its own work, and stays. */
export function withoutRealSecrets(path: string, content: Buffer): Buffer {
  const real = new Set(secretsOf({ real: path, readAs: path }).map(({ value }) => value));
  const text = decodeVerbatim(content);
  if (![...real].some((value) => text.includes(value))) return content;
  const found = secretsInFile(path, text);
  const ofUser = new Set(found.filter(({ value }) => real.has(value)).map(({ name }) => name));
  const ofAgent = found.flatMap(({ name }) => (name === undefined || ofUser.has(name) ? [] : name));
  // A short password of words alone is often also a name, which must stay.
  const distinctive = [...real].filter((value) => !/^[A-Za-z_-]{0,15}$/.test(value));
  const redacted = redactFile(path, text, ofAgent) ?? text;
  return encodeVerbatim(
    content,
    distinctive.reduce((rest, value) => rest.replaceAll(value, WITHHELD), redacted),
  );
}
