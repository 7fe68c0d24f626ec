// Which values only look like secrets: committed fixtures, examples, and what a package's own source holds.
import { fileType } from "../../../credentials/content/format";
import { isInDependencies } from "../../../credentials/file-roles";
import type { KnownSecret } from "./registry";
import { looksGenerated } from "./texts";

const FIXTURE_FOLDER =
  /(^|[\\/])_*(tests?|specs?|e2e|test-?data|fixtures?|mocks?|snapshots?|examples?|samples?|demos?|docs?)_*[\\/]/i;
const FIXTURE_NAME = /[._-](test|spec|example|sample|template|dist)(\.\w+)?$|(^|[\\/])test_|Tests?\.\w+$|\.(mdx?|rst)$/;

/** Takes a path within the project. A `.env.test` is not one, since it often has a real key for a test account. */
export const isFixture = (path: string): boolean =>
  FIXTURE_FOLDER.test(path) || (FIXTURE_NAME.test(path) && !path.endsWith(".env.test"));

export interface Whereabouts {
  /** The model wrote it before anything showed it. */
  readonly isByModel: boolean;
  /** The files that the model named and that hold it now, relative to the project. */
  readonly files: readonly string[];
  /** The files that hold it in the last commit, relative to the project. */
  readonly committedIn: readonly string[];
}

export function isHarmless({ text, origin }: KnownSecret, { isByModel, files, committedIn }: Whereabouts): boolean {
  if (!looksGenerated(text) && committedIn.length > 0) return true;
  if (origin === "stored" || origin === "excerpt") return false;
  if (isByModel || committedIn.some(isFixture)) return true;
  if (files.length > 0 && files.every((path) => isInDependencies(path) && !/\.env[^\\/]*$/.test(path))) return true;
  // A vendor's token is a secret even in committed code. Another value there is a constant of the program.
  return origin === "name" && committedIn.some((path) => fileType(path, "").format === "source");
}
