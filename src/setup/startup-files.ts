// Which shells the user has, and the files that each reads as it starts.
import { getVariable, type Host, pathsOf, sameName } from "../base/host";
import { isMissing } from "../system/files";
import { query } from "../system/helper";
import { helperEnv } from "../system/helper-env";
import { findProgram } from "../system/program";
import type { ShellName } from "./shell-scripts";

export interface StartupFile {
  readonly shell: ShellName;
  readonly path: string;
  /** PowerShell's execution policy, if it stops the file from loading. */
  readonly blockingPolicy?: string;
}

const POWERSHELL_PROFILE = "Microsoft.PowerShell_profile.ps1";

/** The lines that a shell prints. None if it is not installed. */
async function ask(host: Host, word: string, args: readonly string[]): Promise<string[]> {
  const program = findProgram(word, host);
  if (!program) return [];
  const { stdout } = await query({ program, argv: [word, ...args], env: helperEnv(host, "permissive") });
  return stdout.trimEnd().split(/\r?\n/);
}

const pathOnLastLine = (host: Host, lines: readonly string[]): string | undefined =>
  lines.slice(-1).find(pathsOf(host).isAbsolute);

async function powershellProfile(host: Host, word: string): Promise<StartupFile[]> {
  // With PowerShell 7's module path, Windows PowerShell cannot load Get-ExecutionPolicy.
  const env = new Map([...host.env].filter(([name]) => !sameName(host, name, "PSModulePath")));
  const script = "[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); Get-ExecutionPolicy; $PROFILE";
  const lines = await ask({ ...host, env }, word, ["-NoProfile", "-NonInteractive", "-Command", script]);
  const path = pathOnLastLine(host, lines);
  const blockingPolicy = ["Restricted", "AllSigned"].find((policy) => lines.includes(policy));
  return path ? [{ shell: "powershell", path, blockingPolicy }] : [];
}

/** Windows may keep the Documents folder anywhere, so each PowerShell is asked. */
async function windowsFiles(host: Host): Promise<StartupFile[]> {
  const found = (await Promise.all(["pwsh", "powershell"].map((word) => powershellProfile(host, word)))).flat();
  const usual = pathsOf(host).join(host.home, "Documents", "PowerShell", POWERSHELL_PROFILE);
  return found.length > 0 ? found : [{ shell: "powershell", path: usual }];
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
  const askedOfZsh = await ask(host, programOf("zsh"), [
    "-c",
    "print; [[ -n $ZDOTDIR ]] && print -r -- $ZDOTDIR || print -r -- $HOME",
  ]);
  const zshFolder = pathOnLastLine(host, askedOfZsh) ?? folderIn("ZDOTDIR") ?? host.home;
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
