// Which values only look like secrets: committed fixtures, examples, and what a package's own source holds.
import { fileType } from "../../../credentials/content/format";
import { secretsInText } from "../../../credentials/content/text";
import { isInDependencies } from "../../../credentials/file-roles";
import type { KnownSecret } from "./registry";
import { isUsedAsSecret, isWordLike, looksGenerated } from "./texts";

const FIXTURE_FOLDER =
  /(^|[\\/])_*(tests?|specs?|e2e|test-?data|fixtures?|mocks?|snapshots?|examples?|samples?|demos?|docs?)_*[\\/]/i;
const FIXTURE_NAME = /[._-](test|spec|example|sample|template|dist)(\.\w+)?$|(^|[\\/])test_|Tests?\.\w+$|\.(mdx?|rst)$/;

/** Takes a path within the project. A `.env.test` is not one, since it often has a real key for a test account. */
export const isFixture = (path: string): boolean =>
  FIXTURE_FOLDER.test(path) || (FIXTURE_NAME.test(path) && !path.endsWith(".env.test"));

const CONTEXT = 120;
const MOST_USES = 200;

/** Whether a file has the secret itself: every line of it, and a word only where that is used as a secret. */
export function holdsSecret(file: string, secret: string): boolean {
  if (!isWordLike(secret)) return secret.split("\n").every((line) => file.includes(line.trim()));
  let at = file.indexOf(secret);
  for (let uses = 0; at >= 0 && uses < MOST_USES; uses++, at = file.indexOf(secret, at + 1)) {
    const before = file.slice(Math.max(0, at - CONTEXT), at);
    const after = file.slice(at + secret.length, at + secret.length + CONTEXT);
    if (isUsedAsSecret(before, after)) return true;
    if (secretsInText(before + secret + after).some(({ value }) => value === secret)) return true;
  }
  return false;
}

export interface Whereabouts {
  /** The model wrote it before anything showed it. */
  readonly isByModel: boolean;
  /** The files that the model named and that hold it now, relative to the project. */
  readonly files: readonly string[];
  /** The files that hold it in the last commit, relative to the project. */
  readonly committedIn: readonly string[];
}

export const couldBeHarmless = ({ text, origin }: KnownSecret): boolean => origin !== "stored" || !looksGenerated(text);

export function isHarmless({ text, origin }: KnownSecret, { isByModel, files, committedIn }: Whereabouts): boolean {
  if (!looksGenerated(text) && committedIn.length > 0) return true;
  if (origin === "stored" || origin === "excerpt") return false;
  if (isByModel || committedIn.some(isFixture)) return true;
  if (files.length > 0 && files.every((path) => isInDependencies(path) && !/\.env[^\\/]*$/.test(path))) return true;
  // A vendor's token is a secret even in committed code. Another value there is a constant of the program.
  return origin === "name" && committedIn.some((path) => fileType(path, "").format === "source");
}
