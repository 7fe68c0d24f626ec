// Where each package manager keeps the user's settings, and which of them a separate home carries.
import { type Host, pathsOf } from "../../base/host";
import { NPM_KEYS } from "../../policy/npm-keys";
import { configuredFolder, pnpmConfigFolder } from "../../system/version-managers";
import { type Format, GO_ENV, INI, PIP_CONF, TOML, YAML, YARNRC } from "./settings-formats";

export interface SettingsFile {
  /** The user's files, weakest first. */
  readonly sources: readonly string[];
  /** Its place in the separate home. */
  readonly target: string;
  readonly format: Format;
  /** Patterns for whole keys, with dots between their levels. Case, hyphens and underscores do not count. */
  readonly keys: string;
}

const PNPM_KEYS = `${NPM_KEYS} registries\\.(default|@[^.]+)`;

const YARN_1_KEYS = `${NPM_KEYS} (install\\.|add\\.)?(ignore-scripts|frozen-lockfile|exact) ignore-engines`;

const YARN_KEYS = `(npmScopes\\..+\\.)?npm(RegistryServer|PublishRegistry) npmMinimalAgeGate npmPreapprovedPackages
  enable(Scripts|Network|HardenedMode|ImmutableInstalls|StrictSsl|Telemetry) checksumBehavior nodeLinker
  defaultSemverRangePrefix https?Proxy (https)?CaFilePath unsafeHttpWhitelist networkSettings\\..+\\.enableNetwork`;

const BUN_KEYS = `telemetry install\\.(registry|scopes\\.[^.]+)(\\.url)?
  install\\.(auto|exact|frozenLockfile|ignoreScripts|linker|minimumReleaseAge(Excludes)?|cafile)`;

const PYTHON_KEYS = `(extra-)?index-url no-index find-links require-hashes (only|no)-binary(-package)?`;

const inAnySection = (keys: string): string => keys.replace(/\S+/g, "[^.]+\\.$&");

const PIP_KEYS = inAnySection(`${PYTHON_KEYS} index trusted-host proxy cert timeout retries prefer-binary
  require-(virtualenv|venv) uploaded-prior-to disable-pip-version-check`);

const UV_KEYS = `${PYTHON_KEYS} no-build(-package)? index-strategy exclude-newer(-package\\..+)? prerelease resolution
  index\\.(name|url|default|explicit|format|authenticate) offline native-tls allow-insecure-host required-version
  python-(downloads|preference|install-mirror)`.replace(/\S+/g, "(pip\\.)?$&");

const CARGO_KEYS = `registry\\.default registries\\.[^.]+\\.(index|protocol) net\\.(offline|retry|git-fetch-with-cli)
  source\\..+\\.(replace-with|registry|local-registry|directory|git|branch|tag|rev) http\\.(proxy|cainfo|timeout)
  resolver\\.incompatible-rust-versions`;

const GO_KEYS = "GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE|VCS|FLAGS|TOOLCHAIN)";

export function settingsFilesOf(host: Host): SettingsFile[] {
  const { join } = pathsOf(host);
  const inHome = (path: string): string => join(host.home, path);
  const named = (variable: string, usual: string): string => configuredFolder(host, variable, usual);
  const byPlatform = (usual: string, darwin: string, win32: string): string =>
    ({ darwin, win32 })[host.platform as string] ?? usual;

  const config = named("XDG_CONFIG_HOME", "~/.config");
  const roaming = named("APPDATA", "~/AppData/Roaming");
  const native = byPlatform(config, inHome("Library/Application Support"), roaming);
  const pnpm = pnpmConfigFolder(host);
  const cargo = named("CARGO_HOME", "~/.cargo");
  // The older of pip's two places, so that `pip config set` writes to another file, which wins.
  const pip = byPlatform(".pip/pip.conf", ".pip/pip.conf", "pip/pip.ini");
  const newerPip = [config, native].map((folder) => join(folder, pip.replace(/^\./, "")));

  const file = (target: string, format: Format, keys: string, sources = [inHome(target)]): SettingsFile => ({
    target,
    format,
    keys,
    sources: [...new Set(sources)],
  });
  return [
    file(".npmrc", INI, NPM_KEYS, [named("npm_config_userconfig", named("NPM_CONFIG_USERCONFIG", "~/.npmrc"))]),
    file(".config/pnpm/rc", INI, NPM_KEYS, [join(pnpm, "rc")]),
    file(".config/pnpm/auth.ini", INI, NPM_KEYS, [join(pnpm, "auth.ini")]),
    file(".config/pnpm/config.yaml", YAML, PNPM_KEYS, [join(pnpm, "config.yaml")]),
    file(".yarnrc", YARNRC, YARN_1_KEYS),
    file(".yarnrc.yml", YAML, YARN_KEYS),
    file(".config/.bunfig.toml", TOML, BUN_KEYS, [inHome(".bunfig.toml"), join(config, ".bunfig.toml")]),
    file(pip, PIP_CONF, PIP_KEYS, [inHome(pip), ...newerPip, named("PIP_CONFIG_FILE", inHome(pip))]),
    file(`${byPlatform(".config", ".config", "AppData/Roaming")}/uv/uv.toml`, TOML, UV_KEYS, [
      named("UV_CONFIG_FILE", join(byPlatform(config, config, roaming), "uv/uv.toml")),
    ]),
    file(".cargo/config.toml", TOML, CARGO_KEYS, [join(cargo, "config.toml"), join(cargo, "config")]),
    file(`${byPlatform(".config", "Library/Application Support", "AppData/Roaming")}/go/env`, GO_ENV, GO_KEYS, [
      named("GOENV", join(native, "go/env")),
    ]),
  ];
}
