// Turns one file of either format into layers.

import { dirname } from "node:path";
import { UserError } from "../base/errors";
import { expandPath, type Host } from "../base/host";
import { shellWord } from "../base/quote";
import type { SettingsPatch } from "../policy/core-settings";
import type { Layer, ProfileChoice } from "../policy/profile";
import type { SettingTable } from "../policy/setting";
import { parseFile } from "./parse";
import { configSchema, webcodexSchema } from "./schema";

export interface DoctorSettings {
  readonly ignore: readonly string[];
  readonly skip: readonly string[];
}

export interface ConfigFile {
  readonly path: string;
  readonly layers: ReadonlyMap<string, readonly Layer[]>;
  readonly choice: ProfileChoice | undefined;
  readonly doctor?: DoctorSettings;
  readonly projectsFolder?: string;
}

const LOOSE_PROFILES = ["shell", "permissive"];

const defaultChoice = (name: string | undefined, path: string, key: string): ProfileChoice | undefined =>
  name === undefined ? undefined : { name, reason: `default_profile in ${path}`, source: `${path}: ${key}` };

const layer = (settings: Layer["settings"], path: string, table: string): Layer => ({
  settings,
  source: (key) => `${path}: ${table}.${key}`,
});

export function parseConfigFile(path: string, bytes: Buffer, settings: SettingTable): ConfigFile {
  const { profiles = {}, default_profile, doctor } = parseFile(configSchema(settings), bytes, path);
  const layers = Object.entries(profiles).map(([name, it]): [string, Layer[]] => [
    name,
    [layer(it, path, `profiles.${name}`)],
  ]);
  return {
    path,
    layers: new Map(layers),
    choice: defaultChoice(default_profile, path, "default_profile"),
    doctor: doctor && { ignore: doctor.ignore ?? [], skip: doctor.skip ?? [] },
  };
}

export function parseWebcodexFile(host: Host, path: string, bytes: Buffer): ConfigFile {
  const { projects_dir = "~/.config/webcodex/projects.d", shell = {} } = parseFile(webcodexSchema, bytes, path);
  const { default_profile, profiles = {}, init_script: scriptFile, ...common } = shell;
  const script = scriptFile ? expandPath(host, scriptFile, dirname(path)) : undefined;
  const plain = layer(
    { ...common, ...(script && { init_script: `. ${shellWord(script)}`, watch: [script] }) },
    path,
    "shell",
  );

  const layers = new Map<string, Layer[]>([["default", [plain]]]);
  for (const [name, settings] of Object.entries(profiles)) {
    // A profile that happens to be called "shell" must not turn the filter off.
    const filter: SettingsPatch = LOOSE_PROFILES.includes(name) ? { inherit: "non-secret" } : {};
    layers.set(name, [plain, layer({ init_script: "", ...filter, ...settings }, path, `shell.profiles.${name}`)]);
  }
  if (default_profile !== undefined && LOOSE_PROFILES.includes(default_profile) && !layers.has(default_profile)) {
    throw new UserError(`${path}: shell.default_profile names a profile that the file does not define.`, "Define it.");
  }
  const choice = defaultChoice(default_profile, path, "shell.default_profile");
  return { path, layers, choice, projectsFolder: expandPath(host, projects_dir, dirname(path)) };
}

export { readBinding } from "./bindings";
