// Recognises a toolchain by its layout, and names the few files in one where users and tools keep secrets.
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { isUnder, pathAndFoldersAbove } from "../base/paths";
import { entryAt, listFolder, realPathOf, statOf } from "../system/files";
import { folderKind, hasKnownEntries } from "./place-index";
import { expandWildcards } from "./wildcards";

/** A virtual environment, a conda prefix, a JDK and Go. */
const MARKERS = ["pyvenv.cfg", "conda-meta", "lib/jrt-fs.jar", "pkg/tool"];

export const isInstallation = (folder: string): boolean =>
  statOf(join(folder, "bin")) !== undefined &&
  MARKERS.some((marker) => statOf(join(folder, marker))) &&
  // An environment can be made in a project's own folder.
  !statOf(join(folder, ".git"));

/** The path and each folder above it, relative to the home and nearest first. None if it lies outside. */
export const placesAbove = (path: string, home: string): string[] =>
  pathAndFoldersAbove(path)
    .filter((it) => it !== home && isUnder(home, it))
    .map((it) => it.slice(home.length + 1).replaceAll(sep, "/"));

/** The installation that a folder on PATH belongs to, unless that is a known place or another project. */
export function installationOf(pathEntry: string, home: string): string | undefined {
  const bin = isAbsolute(pathEntry) ? realPathOf(pathEntry) : undefined;
  if (!bin) return undefined;
  const root = /^(s?bin|shims)$/.test(basename(bin)) && dirname(bin) !== home ? dirname(bin) : bin;
  const places = placesAbove(root, home);
  const isKnown = hasKnownEntries(places[0] ?? "") || places.some((place) => folderKind(place) !== undefined);
  const isProject = !places.at(-1)?.startsWith(".") && places.some((place) => entryAt(join(home, place, ".git")));
  // A top-level folder such as ~/scripts or ~/Downloads is no installation.
  const isLoose = root === bin && places.length === 1 && !basename(root).startsWith(".");
  return isKnown || isProject || isLoose ? undefined : root;
}

/** Whether a path lies in a toolchain of the home. */
export const isInToolchain = (path: string, home: string): boolean =>
  placesAbove(path, home).some((place) => folderKind(place) === "toolchain" || isInstallation(join(home, place)));

export const isSettingsName = (name: string): boolean =>
  /\.(json|toml|ya?ml|ini|cfg|conf|config|properties|xml)$|^(vars|config|settings)$/.test(name);

const ENVIRONMENT_FILES = [
  "pip.conf",
  ".condarc",
  "conda-meta/state",
  "etc/npmrc",
  "conf/settings.xml",
  "bin/activate",
  "bin/preactivate",
  "bin/postactivate",
];

const ACTIVATION_FOLDER = "etc/conda/activate.d";

const pathsIn = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));

/** The settings and activation scripts of a toolchain's environments. Some of them do not exist. */
export function environmentFiles(toolchain: string): string[] {
  const holders = /envs$/.test(basename(toolchain))
    ? [toolchain]
    : ["envs", "venvs", "versions"].map((name) => join(toolchain, name));
  return [toolchain, ...holders.flatMap(pathsIn)]
    .filter((environment) => statOf(`${environment}/bin`) || statOf(`${environment}/conda-meta`))
    .flatMap((environment) => [
      ...ENVIRONMENT_FILES.map((file) => join(environment, file)),
      ...pathsIn(join(environment, ACTIVATION_FOLDER)),
    ]);
}

/** git's records of where a repository came from. A token can be part of that address. */
const remotesIn = (gitFolder: string): string[] => [`${gitFolder}/config`, `${gitFolder}/FETCH_HEAD`];

const FNM = ["node-versions/*/installation/etc/npmrc"];
const NVM = ["versions/node/*/etc/npmrc"];
const ASDF = ["node*/*/etc/npmrc", "python/*/pip.conf", "maven/*/conf/settings.xml", "maven/*/*/conf/settings.xml"].map(
  (file) => `installs/${file}`,
);

/** By a toolchain's known place. */
const DEEP_FILES: Readonly<Record<string, readonly string[]>> = {
  ".fnm": FNM,
  ".local/share/fnm": FNM,
  ".nvm": NVM,
  ".config/nvm": NVM,
  ".volta": ["tools/image/node/*/etc/npmrc"],
  ".asdf": ASDF,
  ".local/share/mise": ASDF,
  ".sdkman": ["maven/*/conf/settings.xml", "gradle/*/gradle.properties", "gradle/*/init.d/*"].map(
    (file) => `candidates/${file}`,
  ),
  ".cache/pre-commit": remotesIn("*/.git"),
  ".cache/uv": remotesIn("git-v*/db/*/.git"),
  ".cargo/git": remotesIn("db/*"),
  // GOMODCACHE names the folder `mod` itself.
  "go/pkg": ["mod/cache/vcs/*", "cache/vcs/*"].flatMap(remotesIn),
};

/** The settings of each installed version, and the addresses of cached repositories. Some of them do not exist. */
export const deepFiles = (toolchain: string, place: string): string[] =>
  (DEEP_FILES[place] ?? []).flatMap((pattern) => expandWildcards(toolchain, pattern));
