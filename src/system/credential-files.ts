// Where this user's credential files are. policy/detect/files/locations.ts has the lists.
import { matchesGlob } from "../base/glob";
import { expandPath, getVariable, type Host, pathsOf } from "../base/host";
import { type Base, FILE_VARIABLES, FOLDER_VARIABLES, LOCATIONS } from "../policy/detect/files/locations";
import { listFolder, statOf } from "./files";

const PUBLIC_IN_SSH = /\.pub$|^(known_hosts|authorized_keys|allowed_signers|config$)/;

function pathIn(host: Host, variable: string): string[] {
  const value = getVariable(host, variable);
  return value ? [expandPath(host, value, host.cwd)] : [];
}

/** The usual folders count even where a variable moves them, since files from before may be left there. */
function baseFolders(host: Host): Record<Base, string[]> {
  const inHome = (...names: string[]): string[] => names.map((name) => pathsOf(host).join(host.home, name));
  const windows = (): string[] => {
    const roaming = [...inHome("AppData/Roaming"), ...pathIn(host, "APPDATA")];
    const xdg = roaming.flatMap((folder) => ["xdg.data", "xdg.config"].map((name) => pathsOf(host).join(folder, name)));
    return [...roaming, ...xdg, ...inHome("AppData/Local"), ...pathIn(host, "LOCALAPPDATA")];
  };
  const mac = host.platform === "darwin" ? inHome("Library/Application Support", "Library/Preferences") : [];
  const native = host.platform === "win32" ? windows() : mac;
  return {
    home: [host.home],
    config: [...inHome(".config"), ...pathIn(host, "XDG_CONFIG_HOME"), ...native],
    data: [...inHome(".local/share"), ...pathIn(host, "XDG_DATA_HOME"), ...native],
  };
}

/** The paths that a location stands for. Only a name with `*` is looked up. */
function expand(host: Host, folder: string, location: string): string[] {
  const { join } = pathsOf(host);
  const spaced = location.replaceAll("?", " ");
  if (!spaced.includes("*")) return [join(folder, spaced)];
  const step = (parent: string, name: string): string[] =>
    (name.includes("*") ? listFolder(parent).filter((entry) => matchesGlob(name, entry)) : [name]).map((entry) =>
      join(parent, entry),
    );
  const paths = spaced.split("/").reduce((parents, name) => parents.flatMap((parent) => step(parent, name)), [folder]);
  return paths.filter((path) => statOf(path)?.isFile());
}

const locationsIn = (base: Base): string[] => [...LOCATIONS[base].secret, ...LOCATIONS[base].settings];

function movedFiles(host: Host): string[] {
  const locations = [...locationsIn("home"), ...locationsIn("config")];
  const under = (variable: string, wanted: readonly string[]): string[] =>
    pathIn(host, variable).flatMap((folder) => wanted.flatMap((location) => expand(host, folder, location)));
  const startingWith = (start: string): string[] => locations.filter((location) => location.startsWith(start));
  return [
    ...Object.entries(FOLDER_VARIABLES)
      .filter(([variable]) => getVariable(host, variable))
      .flatMap(([variable, start]) =>
        under(
          variable,
          startingWith(start).map((location) => location.slice(start.length)),
        ),
      ),
    ...under("ZDOTDIR", startingWith(".z")),
    ...under("CLAUDE_CONFIG_DIR", [".claude.json"]),
    ...under("XDG_RUNTIME_DIR", ["containers/auth.json"]),
  ];
}

function namedFiles(host: Host): string[] {
  return FILE_VARIABLES.flatMap((variable) => getVariable(host, variable)?.split(pathsOf(host).delimiter) ?? [])
    .filter((path) => path !== "" && !path.startsWith("/dev/"))
    .map((path) => expandPath(host, path, host.cwd));
}

/** The absolute paths of this user's well-known files that may hold credentials, whether they exist or not. */
export function knownCredentialFiles(host: Host): string[] {
  const folders = baseFolders(host);
  const usual = (["home", "config", "data"] as const).flatMap((base) =>
    folders[base].flatMap((folder) => locationsIn(base).flatMap((location) => expand(host, folder, location))),
  );
  const sshKeys = [".ssh/*", ".ssh/*/*"]
    .flatMap((location) => expand(host, host.home, location))
    .filter((path) => !PUBLIC_IN_SSH.test(pathsOf(host).basename(path)));
  return [...new Set([...sshKeys, ...usual, ...movedFiles(host), ...namedFiles(host)])];
}
