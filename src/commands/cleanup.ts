// What the watchdog runs for a launch that was killed outright.
import { quarantineFromManifest } from "../protections/sandbox/quarantine";
import { killOrphans } from "../system/orphans";

export async function cleanup(tags: readonly string[], { manifest }: { manifest?: string }): Promise<void> {
  for (const tag of tags) killOrphans(tag);
  if (manifest !== undefined) await quarantineFromManifest(manifest);
}
