// What the watchdog runs for a launch that was killed outright.
import { quarantineFromManifest } from "../protections/sandbox/quarantine";
import { killOrphans } from "../system/orphans";

export function cleanup(marks: readonly string[], { inventory }: { inventory?: string }): void {
  for (const mark of marks) killOrphans(mark);
  if (inventory !== undefined) quarantineFromManifest(inventory);
}
