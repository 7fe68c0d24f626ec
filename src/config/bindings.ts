import { basename, join } from "node:path";
import { UserError } from "../base/errors";
import { expandPath, type Host } from "../base/host";
import { readBytes, realPathOf } from "../system/files";
import { parseFile } from "./parse";
import { bindingSchema, webcodexBindingSchema } from "./schema";

/** A file in `projects.d`, which ties a folder to a profile. */
export interface Binding {
  readonly file: string;
  readonly id: string;
  readonly path: string;
  readonly profile: string | undefined;
  readonly disabled: boolean;
}

export function readBinding(host: Host, folder: string, name: string, isWebcodex: boolean): Binding {
  const file = join(folder, name);
  const bytes = readBytes(file) ?? Buffer.alloc(0);
  const entry = { profile: undefined, ...parseFile(isWebcodex ? webcodexBindingSchema : bindingSchema, bytes, file) };
  if (entry.profile && entry.shell_profile && entry.profile !== entry.shell_profile) {
    throw new UserError(`${file}: profile and shell_profile disagree.`, "Keep one of them.");
  }
  const path = expandPath(host, entry.path, folder);
  return {
    file,
    id: entry.id ?? basename(name, ".toml"),
    path: realPathOf(path) ?? path,
    profile: entry.profile || entry.shell_profile || undefined,
    disabled: entry.disabled === true,
  };
}
