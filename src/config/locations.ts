import { type Host, ownFolder, pathsOf } from "../base/host";

export const configFolder = (host: Host): string => ownFolder(host, "XDG_CONFIG_HOME", ".config", "APPDATA");

export const userConfigFile = (host: Host): string => pathsOf(host).join(configFolder(host), "config.toml");

export const stateFolder = (host: Host): string => ownFolder(host, "XDG_STATE_HOME", ".local/state", "LOCALAPPDATA");

export const cacheFolder = (host: Host): string => ownFolder(host, "XDG_CACHE_HOME", ".cache", "LOCALAPPDATA");

/** What envgate keeps for a profile. The format's version is part of the path. */
export function profileFolder(host: Host, state: string, name: string): string {
  const safe = name.replace(/^\.|[^\w.-]/gu, (char) => `%${char.codePointAt(0)?.toString(16)}%`);
  return pathsOf(host).join(state, "profiles", "v1", safe);
}
