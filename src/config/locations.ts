import { getVariable, type Host, pathsOf } from "../base/host";

function ownFolder(host: Host, xdg: string, fallback: string, windows: string): string {
  const paths = pathsOf(host);
  const names = host.platform === "win32" ? [xdg, windows] : [xdg];
  // The XDG specification says to ignore a relative path, which here would lead into the project.
  const named = names.map((name) => getVariable(host, name) ?? "").find((path) => paths.isAbsolute(path));
  return paths.join(named ?? paths.join(host.home, fallback), "envgate");
}

export const configFolder = (host: Host): string => ownFolder(host, "XDG_CONFIG_HOME", ".config", "APPDATA");

export const userConfigFile = (host: Host): string => pathsOf(host).join(configFolder(host), "config.toml");

export const stateFolder = (host: Host): string => ownFolder(host, "XDG_STATE_HOME", ".local/state", "LOCALAPPDATA");

export const cacheFolder = (host: Host): string => ownFolder(host, "XDG_CACHE_HOME", ".cache", "LOCALAPPDATA");

/** What envgate keeps for a profile. The format's version is part of the path. */
export function profileFolder(host: Host, state: string, name: string): string {
  const safe = name.replace(/^\.|[^\w.-]/gu, (char) => `%${char.codePointAt(0)?.toString(16)}%`);
  return pathsOf(host).join(state, "profiles", "v1", safe);
}
