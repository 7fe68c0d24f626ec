// What the watchdog runs for a launch that was killed outright.

import { dirname } from "node:path";
import { checkFromManifest } from "../protections/sandbox/exit-check";
import { saveAbandonedRuns, storeNotedIn } from "../protections/sandbox/pending/finish";
import { announcePending } from "../protections/sandbox/pending/summary";
import { killOrphans } from "../system/orphans";

export async function cleanup(tags: readonly string[], { manifest }: { manifest?: string }): Promise<void> {
  for (const tag of tags) killOrphans(tag);
  if (manifest === undefined) return;
  // Read first, since the check removes the launch's folder.
  const store = storeNotedIn(dirname(manifest));
  try {
    await checkFromManifest(manifest);
  } finally {
    if (store) await saveAbandonedRuns(store, { isWatchdog: true });
  }
  announcePending("the command");
}
