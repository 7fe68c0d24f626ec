// Recognises a toolchain by its layout, and names the few files in one where users and tools keep secrets.
import { basename, join } from "node:path";
import { isGlob, matchesGlob } from "../../../base/glob";
import { listFolder, statOf } from "../../../system/files";

/** A virtual environment, a conda prefix, a JDK and Go. */
const MARKERS = ["pyvenv.cfg", "conda-meta", "lib/jrt-fs.jar", "pkg/tool"];

export const isInstallation = (folder: string): boolean =>
  statOf(join(folder, "bin")) !== undefined &&
  MARKERS.some((marker) => statOf(join(folder, marker))) &&
  // An environment can be made in a project's own folder.
  !statOf(join(folder, ".git"));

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

const pathsIn = (folder: string): string[] => listFolder(folder).map((name) => `${folder}/${name}`);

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

function matchingPaths(folder: string, part: string): string[] {
  const names = isGlob(part) ? listFolder(folder).filter((name) => matchesGlob(part, name)) : [part];
  return names.map((name) => `${folder}/${name}`);
}

/** The settings of each installed version, and the addresses of cached repositories. Some of them do not exist. */
export const deepFiles = (toolchain: string, place: string): string[] =>
  (DEEP_FILES[place] ?? []).flatMap((pattern) =>
    pattern.split("/").reduce((folders, part) => folders.flatMap((it) => matchingPaths(it, part)), [toolchain]),
  );
