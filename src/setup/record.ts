// What setup has changed, so that it can be undone. It holds none of the user's own text, which may have secrets.
import * as v from "valibot";
import { UserError } from "../base/errors";
import { type Host, pathsOf } from "../base/host";
import { readBytes } from "../system/files";
import { shimFolder } from "../system/shims";

const SCHEMA = v.object({
  version: v.literal(1),
  /** Start-up files, each with the line breaks that were put before its block. */
  blocks: v.array(v.object({ path: v.string(), gap: v.string() })),
  /** Edits of the configuration, oldest first. */
  switches: v.array(
    v.object({
      path: v.string(),
      profile: v.string(),
      key: v.picklist(["guard", "mask", "brief"]),
      value: v.boolean(),
      before: v.optional(v.boolean()),
      splice: v.object({ at: v.number(), removed: v.string(), inserted: v.pipe(v.string(), v.nonEmpty()) }),
    }),
  ),
  /** Files that are envgate's alone. */
  ownFiles: v.array(v.string()),
  /** The user's files and the folders that did not exist. */
  createdFiles: v.array(v.string()),
  createdFolders: v.array(v.string()),
});

export type SetupRecord = v.InferOutput<typeof SCHEMA>;

export const emptyRecord = (): SetupRecord => ({
  version: 1,
  blocks: [],
  switches: [],
  ownFiles: [],
  createdFiles: [],
  createdFolders: [],
});

export const setupFolder = (host: Host): string => pathsOf(host).dirname(shimFolder(host));

export const recordFile = (host: Host): string => pathsOf(host).join(setupFolder(host), "setup.json");

export function readRecord(host: Host): SetupRecord | undefined {
  const path = recordFile(host);
  const bytes = readBytes(path);
  try {
    return bytes && v.parse(SCHEMA, JSON.parse(bytes.toString()));
  } catch {
    throw new UserError(
      `${path} is damaged, or was written by a newer envgate.`,
      "Update envgate, or delete that file: --undo then leaves your configuration as it is.",
    );
  }
}
