// What the watchdog runs for a launch that was killed outright.
import { checkFromManifest } from "../protections/sandbox/exit-check";
import { announcePending } from "../protections/sandbox/pending/summary";
import { killOrphans } from "../system/orphans";

export async function cleanup(tags: readonly string[], { manifest }: { manifest?: string }): Promise<void> {
  for (const tag of tags) killOrphans(tag);
  if (manifest !== undefined) await checkFromManifest(manifest);
  announcePending("the command");
}
