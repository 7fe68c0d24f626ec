// The one line at exit that counts what became pending in this process.
import { isUnder } from "../../../base/paths";
import { count } from "../../../base/text";
import { say } from "../../../system/messages";
import type { Supervisor } from "../../../system/supervisor";
import type { Change } from "./change";

const inProject = new Set<string>();
const outside = new Set<string>();
const announcing = new WeakSet<Supervisor>();

/** Call it with what `PendingStore.add` gave. A path counts once. */
export function countPending(project: string, changes: readonly Pick<Change, "path" | "kind">[]): void {
  for (const { path, kind } of changes) if (kind !== "folder") (isUnder(project, path) ? inProject : outside).add(path);
}

/** `who` starts the sentence. */
export function announcePending(who: string): void {
  const parts = [
    ...(outside.size > 0 ? [`${count(outside.size, "file")} outside the project`] : []),
    ...(inProject.size > 0 ? [`${count(inProject.size, "file")} in the project that would run outside`] : []),
  ];
  const them = outside.size + inProject.size === 1 ? "it" : "them";
  if (parts.length > 0) say(`${who} changed ${parts.join(" and ")}. To keep ${them}: envgate keep`);
  inProject.clear();
  outside.clear();
}

/** Call it before anything that adds changes at exit is deferred, so that it comes after them. */
export function announceAtExit(supervisor: Supervisor, who: string): void {
  if (!announcing.has(supervisor)) supervisor.defer(() => announcePending(who));
  announcing.add(supervisor);
}
