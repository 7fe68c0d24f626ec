// The guard's /tmp and /var/tmp. A project's launches share them until the machine starts again.
import { mkdirSync, renameSync, unlinkSync } from "node:fs";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { orUndefined } from "../../../base/errors";
import { isUnder, pathAndFoldersAbove } from "../../../base/paths";
import { entryAt, listFolder, makePrivateFolder, statOf, tryReadText } from "../../../system/files";
import { sha256 } from "../../../system/hash";
import { pathBytes } from "../../../system/path-bytes";
import { randomHex } from "../../../system/random";
import { removeTree } from "../../../system/remove";
import type { Rule, View } from "../view/view";
import { linkTextAt } from "./change";
import type { PendingStore } from "./store";

/** bubblewrap makes its mount points here, and would follow a link that an earlier launch left on the way. */
function clearWayTo(rule: Rule, root: string, folder: string): void {
  const steps = pathAndFoldersAbove(rule.path).filter((path) => path.length > root.length);
  for (const path of steps.reverse()) {
    const place = folder + path.slice(root.length);
    const entry = entryAt(place);
    if (!entry) return;
    const isLink = path === rule.path && rule.action === "link";
    const isFile = path === rule.path && statOf(rule.source ?? path)?.isDirectory() === false;
    if (!isLink && (isFile ? entry.isFile() : entry.isDirectory())) continue;
    if (isLink && entry.isSymbolicLink() && linkTextAt(place) === rule.source) unlinkSync(pathBytes(place));
    else renameSync(pathBytes(place), pathBytes(`${place}.moved-${randomHex(2)}`));
    return;
  }
}

/** The folder to mount at each of the view's scratch folders. */
export function temporaryFolders(store: PendingStore, view: View): [string, string][] {
  // Machines can share a home.
  const parent = join(store.stateFolder, "tmp", "v1", sha256(hostname()).slice(0, 8));
  const boot = (tryReadText("/proc/sys/kernel/random/boot_id") ?? "boot").slice(0, 8);
  for (const name of listFolder(parent)) if (name !== boot) orUndefined(() => removeTree(join(parent, name)));
  const own = join(parent, boot, basename(store.folder));
  makePrivateFolder(own);
  const { rules } = view;
  const roots = rules.filter(({ action }) => action === "scratch").map(({ path }) => path);
  return roots.map((root) => {
    const folder = join(own, root);
    mkdirSync(folder, { recursive: true });
    const inside = rules.filter((rule) => isUnder(root, rule.path) && view.needsMount(rule));
    for (const rule of inside) clearWayTo(rule, root, folder);
    return [root, folder];
  });
}
