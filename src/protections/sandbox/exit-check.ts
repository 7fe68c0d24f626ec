import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Supervisor } from "../../system/supervisor";
import type { LaunchContext } from "../launch-context";
import type { Layout } from "./layout";
import { inventoryOf, quarantineNewFiles } from "./quarantine";

/** `init_script` and the command run in one launch, and the inventory must be from before both. */
const launchesWithInventory = new WeakSet<Supervisor>();

/** Lists the project's guarded files now, and checks them when the launch ends, however it ends. */
export function checkProjectAtExit(layout: Layout, launch: LaunchContext): void {
  const { supervisor } = launch;
  if (launchesWithInventory.has(supervisor)) return;
  launchesWithInventory.add(supervisor);
  const inventory = inventoryOf(layout);
  const file = join(launch.folder(), "inventory.json");
  writeFileSync(file, JSON.stringify(inventory));
  supervisor.setCleanupManifest(file);
  supervisor.defer(() => quarantineNewFiles(inventory));
}
