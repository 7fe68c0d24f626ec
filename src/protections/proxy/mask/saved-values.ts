// The values that no file held at the end of a launch. Each is saved as its mask on one line, and its text below.
import { join } from "node:path";
import { listFolder, tryReadText, writeAtomically } from "../../../system/files";
import { maskOf } from "./labels";
import type { MaskedValue } from "./restore";

export const savedValuesIn = (maskFolder: string): string => join(maskFolder, "saved");

/** Gives the new file's path. */
export function saveValues(folder: string, values: readonly MaskedValue[]): string {
  const path = join(folder, `${new Date().toISOString().replaceAll(":", "")}-${process.pid}.txt`);
  writeAtomically(path, values.map((value) => `${maskOf(value)}\n${value.text}\n`).join("\n"));
  return path;
}

export function readSavedValues(folder: string): { name: string; value: string }[] {
  const entries = listFolder(folder).flatMap((name) => tryReadText(join(folder, name))?.split(/^\[envgate:/m) ?? []);
  return entries.flatMap((entry) => {
    const [, name, value] = /^([^#\n]+)#\w+\]\n(.+?)\n*$/s.exec(entry) ?? [];
    return name && value ? { name, value } : [];
  });
}
