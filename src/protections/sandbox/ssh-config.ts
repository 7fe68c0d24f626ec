// In a user namespace root's files belong to nobody, and ssh refuses to include such a file. It gets copies instead.
import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { listFolder, realPathOf, statOf, tryReadBytes, tryReadText } from "../../system/files";
import type { Mount } from "./mounts";
import type { View } from "./view/view";

const FOLDER = "/etc/ssh";

/** A pattern stands for all in its folder, since a copy too many changes nothing. */
function pathsFor(pattern: string): string[] {
  if (!/[*?[]/.test(pattern)) return [pattern];
  return pathsFor(dirname(pattern)).flatMap((folder) =>
    (/[*?[]/.test(basename(pattern)) ? listFolder(folder) : [basename(pattern)]).map((name) => join(folder, name)),
  );
}

function includedBy(file: string): string[] {
  const lines = [...(tryReadText(file) ?? "").matchAll(/^\s*include[\s=]+(.*)/gim)];
  const words = lines.flatMap(([, rest = ""]) => rest.match(/"[^"]*"|\S+/g) ?? []);
  const paths = words.flatMap((word) => pathsFor(resolve(FOLDER, word.replaceAll('"', ""))));
  return paths.flatMap((path) => (statOf(path)?.isFile() && realPathOf(path)) || []);
}

export function sshConfigMounts(view: View, parent: string): Mount[] {
  const files = new Set(process.getuid?.() === 0 ? [] : includedBy(join(FOLDER, "ssh_config")));
  for (const file of files) for (const included of includedBy(file)) files.add(included);
  return [...files].flatMap((path): Mount[] => {
    const bytes = view.canRead(path) && statOf(path)?.uid === 0 ? tryReadBytes(path) : undefined;
    if (!bytes) return [];
    const source = join(mkdtempSync(join(parent, "ssh-")), "config");
    writeFileSync(source, bytes, { mode: 0o600 });
    return [{ kind: "read", path, source }];
  });
}
