// What the watchdog runs for a launch that was killed outright.
import { tidyFrom } from "../sandbox/quarantine";
import { killProcessesIn } from "../system/strays";

export function tidy({ folder, inventory }: { folder?: string; inventory?: string }): void {
  if (folder !== undefined) killProcessesIn(folder);
  if (inventory !== undefined) tidyFrom(inventory);
}
