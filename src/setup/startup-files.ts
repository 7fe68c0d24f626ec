// Which shells the user has, and the files that each reads as it starts.
import { getVariable, type Host, pathsOf } from "../base/host";
import { isMissing } from "../system/files";
import { query } from "../system/helper";
import { helperEnv } from "../system/helper-env";
import { findProgram } from "../system/program";
import type { ShellName } from "./shell-scripts";

export interface StartupFile {
  readonly shell: ShellName;
  readonly path: string;
}

const POWERSHELL_PROFILE = "Microsoft.PowerShell_profile.ps1";

/** The absolute path on the last line that a shell prints. */
async function askForPath(host: Host, word: string, args: readonly string[]): Promise<string | undefined> {
  const program = findProgram(word, host);
  if (!program) return undefined;
  const { stdout } = await query({ program, argv: [word, ...args], env: helperEnv(host, "permissive") });
  const path = stdout.trimEnd().split("\n").at(-1) ?? "";
  return pathsOf(host).isAbsolute(path) ? path : undefined;
}

/** Windows may keep the Documents folder anywhere, so each PowerShell is asked. */
async function windowsFiles(host: Host): Promise<StartupFile[]> {
  const args = [
    "-NoProfile",
    "-NonInteractive",
    "-Command",
    "[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); $PROFILE",
  ];
  const answers = await Promise.all(["pwsh", "powershell"].map((word) => askForPath(host, word, args)));
  const found = answers.filter((path) => path !== undefined);
  const usual = pathsOf(host).join(host.home, "Documents", "PowerShell", POWERSHELL_PROFILE);
  return (found.length > 0 ? found : [usual]).map((path) => ({ shell: "powershell", path }));
}

/** A shell counts if it is installed, is the login shell, or has a start-up file. */
export async function startupFiles(host: Host): Promise<StartupFile[]> {
  if (host.platform === "win32") return windowsFiles(host);
  const { join, basename, isAbsolute } = pathsOf(host);
  const folderIn = (variable: string): string | undefined => [getVariable(host, variable) ?? ""].find(isAbsolute);
  const loginShell = getVariable(host, "SHELL") ?? "";
  const programOf = (name: string): string => (basename(loginShell) === name ? loginShell : name);
  const config = folderIn("XDG_CONFIG_HOME") ?? join(host.home, ".config");
  // ~/.zshenv can set ZDOTDIR without exporting it.
  const askedOfZsh = await askForPath(host, programOf("zsh"), [
    "-c",
    "print; [[ -n $ZDOTDIR ]] && print -r -- $ZDOTDIR || print -r -- $HOME",
  ]);
  const zshFolder = askedOfZsh ?? folderIn("ZDOTDIR") ?? host.home;
  // A login bash reads only the first of these that exists.
  const bashLogin = [".bash_profile", ".bash_login"].find((name) => !isMissing(join(host.home, name))) ?? ".profile";

  const shells: [shell: ShellName, program: string, paths: string[]][] = [
    ["bash", "bash", [join(host.home, ".bashrc"), join(host.home, bashLogin)]],
    ["zsh", "zsh", [join(zshFolder, ".zshrc"), join(zshFolder, ".zprofile")]],
    ["fish", "fish", [join(config, "fish", "config.fish")]],
    ["powershell", "pwsh", [join(config, "powershell", POWERSHELL_PROFILE)]],
  ];
  return shells
    .filter(([, name, paths]) => programOf(name) !== name || findProgram(name, host) || !paths.every(isMissing))
    .flatMap(([shell, , paths]) => paths.map((path) => ({ shell, path })));
}
