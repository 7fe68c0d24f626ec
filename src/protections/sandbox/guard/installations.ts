// Recognises a toolchain by its layout, and names the few files in one where users and tools keep secrets.
import { basename, join } from "node:path";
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
    .filter((environment) => statOf(join(environment, "bin")) || statOf(join(environment, "conda-meta")))
    .flatMap((environment) => [
      ...ENVIRONMENT_FILES.map((file) => join(environment, file)),
      ...pathsIn(join(environment, ACTIVATION_FOLDER)),
    ]);
}
