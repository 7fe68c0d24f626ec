// Where version managers keep what the user installed. A separate home points at these, and a sandbox shows them.
import { expandPath, getVariable, type Host, pathsOf } from "../base/host";

/** The folder that a variable names, or else the usual one. */
export const configuredFolder = (host: Host, variable: string, usual: string): string =>
  expandPath(host, getVariable(host, variable) || usual, host.cwd);

export const rustupHome = (host: Host): string => configuredFolder(host, "RUSTUP_HOME", "~/.rustup");

/** Where each version manager would be, by its variable. */
export function installationsOf(host: Host): [variable: string, path: string][] {
  const data = configuredFolder(host, "XDG_DATA_HOME", "~/.local/share");
  const usual = {
    PYENV_ROOT: "~/.pyenv",
    RBENV_ROOT: "~/.rbenv",
    NVM_DIR: "~/.nvm",
    VOLTA_HOME: "~/.volta",
    ASDF_DATA_DIR: "~/.asdf",
    MISE_DATA_DIR: pathsOf(host).join(data, "mise"),
  };
  return Object.entries(usual).map(([variable, path]) => [variable, configuredFolder(host, variable, path)]);
}

export function pnpmConfigFolder(host: Host): string {
  const native = { darwin: "~/Library/Preferences/pnpm", win32: "~/AppData/Local/pnpm/config" }[
    host.platform as string
  ];
  const config = getVariable(host, "XDG_CONFIG_HOME") && configuredFolder(host, "XDG_CONFIG_HOME", "");
  return configuredFolder(
    host,
    "PNPM_CONFIG_HOME",
    config ? pathsOf(host).join(config, "pnpm") : (native ?? "~/.config/pnpm"),
  );
}
