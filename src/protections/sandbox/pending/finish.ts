// Saves what a run wrote: at its exit, from the watchdog, or else from the next launch or `keep`.
import { join } from "node:path";
import { orUndefined, toUserError } from "../../../base/errors";
import { tryReadText, writeAtomically } from "../../../system/files";
import { warn } from "../../../system/messages";
import { recipeAt } from "../guard/agent/places";
import { AgentFiles } from "./agent-files";
import { Collection } from "./collect";
import { replacedFolders } from "./replaced-folders";
import { Run } from "./run";
import { PendingStore } from "./store";
import { countPending } from "./summary";

/** A watchdog may still be reading the sign-in from a run that another process has saved. */
const KEPT_FOR_WATCHDOG_MS = 60_000;

const POINTER = "pending.json";

/** False if it failed. The run then stays, for the next attempt. */
export async function saveRun(store: PendingStore, run: Run): Promise<boolean> {
  try {
    const record = run.read();
    if (!record) return true;
    const recipe = record.agent && recipeAt(record.agent);
    const collection = new Collection(store, run, record, recipe && new AgentFiles(recipe));
    const replaced = await replacedFolders(record.tar, collection.foldersInQuestion());
    store.locked(() => {
      if (!run.isOpen) return;
      const added = collection.save(replaced ?? []);
      run.close();
      countPending(store.project, added);
      if (!replaced && added.length > 0)
        warn("if the agent replaced a folder in your home, the old files are back in it. Install GNU tar.");
    });
    return true;
  } catch (error) {
    if (!run.isOpen) return true;
    const { message } = toUserError(error, "cannot save what the agent wrote in your home", "");
    warn(`${message} It stays in ${run.folder}. Free some space there, then run: envgate keep`);
    return false;
  }
}

export async function saveAbandonedRuns(store: PendingStore, { isWatchdog = false } = {}): Promise<void> {
  for (const run of Run.inStore(store).filter((it) => it.isAbandoned)) {
    const isSaved = await saveRun(store, run);
    // If this fails, another process is removing it, or the next one will.
    if (isSaved && (isWatchdog || Date.now() - run.changedAt > KEPT_FOR_WATCHDOG_MS)) orUndefined(() => run.remove());
  }
}

/** Tells the watchdog which store a launch has. */
export function noteStore(launchFolder: string, { stateFolder, project }: PendingStore): void {
  writeAtomically(join(launchFolder, POINTER), JSON.stringify({ version: 1, stateFolder, project }));
}

export function storeNotedIn(launchFolder: string): PendingStore | undefined {
  const noted = JSON.parse(tryReadText(join(launchFolder, POINTER)) ?? "null");
  return noted ? new PendingStore(noted.stateFolder, noted.project) : undefined;
}
