// A file is no leak of its own secrets. This decides which those are.

import { relative } from "node:path";
import { isFixture } from "../protections/proxy/mask/harmless";
import { looksGenerated } from "../protections/proxy/mask/texts";
import { isMadeUp } from "./examples";
import { hasStoreName, isInOutput } from "./targets/files";
import { isGuessed, shapeOf, type Target } from "./targets/target";

export interface Circumstances {
  readonly project: string;
  readonly isCi: boolean;
  /** The credential files were read before the agent ran, so it has put nothing in them. */
  readonly isReadAhead: boolean;
}

/** Takes a real path. */
export function isOwnFile(target: Target, path: string, { project, isCi, isReadAhead }: Circumstances): boolean {
  const file = target.files.find(({ real }) => real === path);
  const isExported = target.variables.length > 0;
  if (!file)
    return !isReadAhead && target.shape !== undefined && hasStoreName(path) && !isInOutput(relative(project, path));
  // A job's secrets come as variables. One that is in a file too was copied there, perhaps by the agent.
  if (file.role === "store") return !(isCi && isExported) || isReadAhead || file.isRunnersLogin;
  if (file.role === "likely") return !isExported && !target.files.some(({ role }) => role === "store");
  return isGuessed(target) && shapeOf(target) === undefined;
}

/**
 * To commit a credential file is to leak it. A file's own password passes with two of three signs that it is made up:
 * the file is a test's or an example, it is not named as a credential file, or no machine made the password.
 */
export function mayBeCommittedIn(target: Target, path: string, project: string): boolean {
  if (isMadeUp(target)) return true;
  const [file, ...others] = target.files;
  if (file?.real !== path || others.length > 0 || target.variables.length > 0 || shapeOf(target)) return false;
  const signs = [isFixture(relative(project, path)), file.role !== "store", !target.texts.some(looksGenerated)];
  return signs.filter(Boolean).length >= 2;
}
