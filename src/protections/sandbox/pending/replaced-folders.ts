// A folder that was removed and made again hides all that the real one holds. The overlay notes that only in an
// extended attribute, which Node cannot read, so tar is asked.
import { emptyEnv } from "../../../policy/env-builder";
import { query } from "../../../system/helper";
import { pathBytes } from "../../../system/path-bytes";

const ATTRIBUTE = "user.overlay.opaque";

/** Those of the upper folders that replace the real one. Undefined if tar cannot tell. */
export async function replacedFolders(
  tar: string | undefined,
  places: readonly string[],
): Promise<string[] | undefined> {
  const named = places.filter((place) => pathBytes(place) === place);
  if (named.length === 0) return [];
  if (!tar) return undefined;
  const options = ["--xattrs", `--xattrs-include=${ATTRIBUTE}`, "--no-recursion", "--null", "--files-from=-"];
  const argv = ["tar", "--create", "--absolute-names", "--file=-", ...options];
  const { exitCode, stdout } = await query({ program: tar, argv, env: emptyEnv(), cwd: "/" }, named.join("\0"));
  // In the POSIX format each folder is a header of type x with its attributes, and then a header of type 5.
  const entries = stdout.split(/\0 5[^\0]*\0+ustar\0/).slice(0, -1);
  if (exitCode !== 0 || entries.length !== named.length) return undefined;
  return named.filter((_, index) => entries[index]?.includes(` SCHILY.xattr.${ATTRIBUTE}=y\n`));
}
