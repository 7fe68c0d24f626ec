// What the watchdog runs for a launch that was killed outright.
import { quarantineFromManifest } from "../protections/sandbox/quarantine";
import { killStrays } from "../system/strays";

export function cleanup(marks: readonly string[], { inventory }: { inventory?: string }): void {
  for (const mark of marks) killStrays(mark);
  if (inventory !== undefined) quarantineFromManifest(inventory);
}
