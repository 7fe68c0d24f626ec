// Where the files in the table of places lie for this user, on any platform.
import { AGENTS } from "../agents";
import { expandPath, getVariable, type Host, pathsOf } from "../base/host";
import { statOf } from "../system/files";
import { isPublicSshFile } from "./file-names";
import { type KnownPlace, placesOf, usualPath } from "./place-index";
import { FILE_VARIABLES, SETTINGS_FOLDER_VARIABLES, TOOL_FOLDER_VARIABLES } from "./places";
import { expandWildcards } from "./wildcards";

const FILES = placesOf("secret", "settings", "shell");

/** Each variable that moves an agent's folder, with that folder's usual place in the home. */
export const AGENT_FOLDER_VARIABLES = AGENTS.flatMap(({ homes = {} }) => Object.entries(homes));

function pathsNamedBy(host: Host, variable: string): string[] {
  const value = getVariable(host, variable);
  return value ? [expandPath(host, value, host.cwd)] : [];
}

/** The folders that stand for `$CONFIG` and `$DATA` on macOS and Windows, besides the usual ones. */
function platformFolders(host: Host): string[] {
  const { join } = pathsOf(host);
  const inHome = (...names: string[]): string[] => names.map((name) => join(host.home, name));
  if (host.platform === "darwin") return inHome("Library/Application Support", "Library/Preferences");
  if (host.platform !== "win32") return [];
  const roaming = [...inHome("AppData/Roaming"), ...pathsNamedBy(host, "APPDATA")];
  const xdg = roaming.flatMap((folder) => [join(folder, "xdg.data"), join(folder, "xdg.config")]);
  return [...roaming, ...xdg, ...inHome("AppData/Local"), ...pathsNamedBy(host, "LOCALAPPDATA")];
}

function filesAt(host: Host, folder: string, pattern: string): string[] {
  const spaced = pattern.replaceAll("?", " ");
  if (!spaced.includes("*")) return [pathsOf(host).join(folder, spaced)];
  return expandWildcards(folder, spaced).filter((path) => statOf(path)?.isFile());
}

/** Where these places lie: in the home, in the platform's own folders, and where a variable has moved them. */
export function pathsOfPlaces(host: Host, places: readonly KnownPlace[]): string[] {
  const paths = places.filter(({ base }) => base !== "**").map(usualPath);
  /** `folder` stands for `place`, which is relative to the home. */
  function inPlaceOf(folder: string, place: string): string[] {
    const start = place === "" ? "" : `${place}/`;
    const inside = paths.filter((path) => path.startsWith(start));
    return inside.flatMap((path) => filesAt(host, folder, path.slice(start.length)));
  }
  const moved = [
    ...Object.entries({ ...TOOL_FOLDER_VARIABLES, ...SETTINGS_FOLDER_VARIABLES }),
    ...AGENT_FOLDER_VARIABLES,
  ];
  return [
    ...inPlaceOf(host.home, ""),
    ...platformFolders(host).flatMap((folder) => [".config", ".local/share"].flatMap((it) => inPlaceOf(folder, it))),
    ...moved.flatMap(([variable, place]) => pathsNamedBy(host, variable).flatMap((it) => inPlaceOf(it, place))),
  ];
}

/** The files that a variable moves without the folder that they are usually in. */
function movedFiles(host: Host): string[] {
  const at = (variable: string, patterns: readonly string[]): string[] =>
    pathsNamedBy(host, variable).flatMap((folder) => patterns.flatMap((pattern) => filesAt(host, folder, pattern)));
  const inHome = FILES.filter(({ base }) => base === "~").map(({ path }) => path);
  return [
    // A file that lies beside an agent's usual folder, and is named after it, moves into the new one.
    ...AGENT_FOLDER_VARIABLES.flatMap(([variable, place]) => (place ? at(variable, [`${place}.json`]) : [])),
    ...at(
      "ZDOTDIR",
      inHome.filter((path) => path.startsWith(".z")),
    ),
    ...at("XDG_RUNTIME_DIR", ["containers/auth.json"]),
  ];
}

function namedFiles(host: Host): string[] {
  const variables = [...FILE_VARIABLES, ...AGENTS.flatMap(({ settingsVariables = [] }) => settingsVariables)];
  return variables
    .flatMap((variable) => getVariable(host, variable)?.split(pathsOf(host).delimiter) ?? [])
    .filter((path) => path !== "" && !path.startsWith("/dev/"))
    .map((path) => expandPath(host, path, host.cwd));
}

/** Absolute paths, whether they exist or not. A usual place counts even if it was moved, since files may be left there. */
export function knownFiles(host: Host): string[] {
  const sshKeys = [".ssh/*", ".ssh/*/*"]
    .flatMap((pattern) => filesAt(host, host.home, pattern))
    .filter((path) => !isPublicSshFile(pathsOf(host).basename(path)));
  return [...new Set([...sshKeys, ...pathsOfPlaces(host, FILES), ...movedFiles(host), ...namedFiles(host)])];
}
