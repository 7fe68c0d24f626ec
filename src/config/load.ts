import { UserError } from "../policy/errors";
import { expandPath, getVariable, type Host } from "../policy/host";
import type { Definitions, Layer, ProfileChoice } from "../policy/profile";
import { readBytes } from "../system/files";
import { userConfigFile } from "./locations";
import type { LaunchOptions } from "./options";

export interface Configuration {
  readonly definitions: Definitions;
  /** What the files choose for the working directory, strongest first. */
  readonly choices: readonly ProfileChoice[];
}

export async function loadConfiguration(host: Host, options: LaunchOptions): Promise<Configuration> {
  const named = options.config ?? (getVariable(host, "ENVGATE_CONFIG") || undefined);
  const file = named === undefined ? userConfigFile(host) : expandPath(host, named, host.cwd);
  const bytes = readBytes(file, { allowPipe: named !== undefined });
  if (!bytes && named !== undefined)
    throw new UserError(`${file} does not exist.`, "Check --config or ENVGATE_CONFIG.");
  if (!bytes) return { definitions: new Map(), choices: [] };

  const { parseToml, validate } = await import("./parse");
  const { configSchema } = await import("./schema");
  const config = validate(configSchema, parseToml(bytes, file), file);
  const definitions = new Map<string, Layer[]>();
  for (const [name, settings] of Object.entries(config.profiles ?? {})) {
    definitions.set(name, [{ settings, source: (key) => `${file}: profiles.${name}.${key}` }]);
  }
  const name = config.default_profile;
  const source = `${file}: default_profile`;
  return { definitions, choices: name === undefined ? [] : [{ name, reason: `default_profile in ${file}`, source }] };
}
