// The text of the shims. Pure: the platform is data.
import { win32 } from "node:path";
import { type Host, pathsOf } from "../base/host";
import { powershellWord, shellWord } from "../base/quote";
import { SHIM_MARK, shimFolder } from "../system/shims";

export interface ShimTarget {
  /** The agent's command, such as `claude`. */
  readonly command: string;
  /** Where the agent, Node and envgate's script were at set-up. */
  readonly program: string;
  readonly node: string;
  readonly envgate: string;
}

const HEADER = `${SHIM_MARK} 1: written by envgate setup, and removed by envgate setup --undo`;

const MISSING = "was not started, because envgate or Node is missing.";
const REMEDY = "Install envgate again and run envgate setup, or delete";

/** Uses only the shell's built-in commands, so that it adds no process to a launch. */
function posixShim({ command, program, node, envgate }: ShimTarget, nodeFolder: string): string {
  return `#!/bin/sh
# ${HEADER}
eg_name=${shellWord(command)}
eg_program=${shellWord(program)}
eg_node=${shellWord(node)}
eg_script=${shellWord(envgate)}

fail() {
  printf 'envgate: %s\\n  %s\\n' "$2" "$3" >&2
  exit "$1"
}

# A launch sets an id, and either names its agent or is a sandbox.
inside_launch() {
  case $ENVGATE_LAUNCH in *[!0-9a-f]*) return 1 ;; ????????????????) ;; *) return 1 ;; esac
  [ -n "$ENVGATE_AGENT" ] && return
  [ -r /proc/1/comm ] && read -r eg_init </proc/1/comm && [ "$eg_init" = bwrap ]
}

# Sets eg_found to the first on PATH that is neither this file nor one that has handed this process back.
find_on_path() {
  eg_rest=$PATH:
  while [ -n "$eg_rest" ]; do
    eg_found=\${eg_rest%%:*}
    eg_found=\${eg_found:-.}/$eg_name
    eg_rest=\${eg_rest#*:}
    case $ENVGATE_SHIM_TRIED in *":$$=$eg_found:"*) continue ;; esac
    [ -f "$eg_found" ] && [ -x "$eg_found" ] && ! [ "$eg_found" -ef "$0" ] && return
  done
  return 1
}

# An editor's PATH may have no Node, which many agents need.
command -v node >/dev/null || export PATH="$PATH":${shellWord(nodeFolder)}

if inside_launch; then
  find_on_path || eg_found=$eg_program
  [ -x "$eg_found" ] || fail 127 "$eg_name: command not found, apart from its shim." "Install the agent."
  case $ENVGATE_SHIM_TRIED in
    *:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*:*)
      fail 125 "$eg_found keeps starting $eg_name again." "Make it run the agent by its full path." ;;
  esac
  [ -t 0 ] && [ -t 2 ] && [ -z "$ENVGATE_QUIET" ] && echo "envgate: $eg_name joins the launch that this shell is in." >&2
  export ENVGATE_SHIM_TRIED="\${ENVGATE_SHIM_TRIED:-:}$$=$eg_found:"
  exec "$eg_found" "$@"
fi

# After a change of Node version, the agent may be only where it was installed.
eg_command=$eg_name
find_on_path || { [ -x "$eg_program" ] && eg_command=$eg_program; }

[ -x "$eg_node" ] || eg_node=$(command -v node)
[ -n "$eg_node" ] && [ -s "$eg_script" ] && exec "$eg_node" "$eg_script" run -- "$eg_command" "$@"
command -v envgate >/dev/null && exec envgate run -- "$eg_command" "$@"
fail 125 "$eg_name ${MISSING}" "${REMEDY} $0"
`;
}

/** For between double quotes in a batch file, where only `%` is special. No Windows path holds a quote. */
const batchText = (text: string): string => text.replaceAll("%", "%%");

const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);

/**
 * cmd.exe reads a batch file in the console's code page, which garbles a user's name such as Zoë. The shim is in that
 * user's home too, so the way from its own folder leaves the name out.
 */
function batchPath(path: string, folder: string): string {
  const relative = win32.relative(folder, path);
  return isAscii(path) || win32.isAbsolute(relative) ? batchText(path) : `%eg_folder%${batchText(relative)}`;
}

/**
 * No line that expands `%*` is inside brackets, which an argument could close. `%~dp0` is read in a subroutine, because
 * outside one it is the working directory if the shim's name was typed in quotes.
 */
function batchShim({ command, program, node, envgate }: ShimTarget, folder: string): string {
  return `@echo off
rem ${HEADER}
setlocal DisableDelayedExpansion
call :find_folder
set "eg_program=${batchPath(program, folder)}"
set "eg_node=${batchPath(node, folder)}"
set "eg_script=${batchPath(envgate, folder)}"
if not defined ENVGATE_LAUNCH goto launch
if not defined ENVGATE_AGENT goto launch
if not exist "%eg_program%" goto launch
"%eg_program%" %*
exit /b %errorlevel%
:launch
if not exist "%eg_node%" for %%P in (node.exe) do set "eg_node=%%~$PATH:P"
if not defined eg_node goto other
if not exist "%eg_script%" goto other
"%eg_node%" "%eg_script%" run -- ${command} %*
exit /b %errorlevel%
:other
set "eg_other="
for %%P in (envgate.cmd) do set "eg_other=%%~$PATH:P"
if not defined eg_other goto missing
"%eg_other%" run -- ${command} %*
exit /b %errorlevel%
:missing
echo envgate: ${command} ${MISSING} 1>&2
echo   ${REMEDY} "%~f0" 1>&2
exit /b 125
:find_folder
set "eg_folder=%~dp0"
exit /b
`.replaceAll("\n", "\r\n");
}

/** Windows PowerShell reads a file as UTF-8 only if it has a byte order mark. */
function powershellShim({ command, program, node, envgate }: ShimTarget): string {
  return `\uFEFF# ${HEADER}
$program = ${powershellWord(program)}
$node = ${powershellWord(node)}
$script = ${powershellWord(envgate)}
function Find-Program($name) { (Get-Command $name -CommandType Application -ErrorAction Ignore | Select-Object -First 1).Source }
if (-not (Test-Path -LiteralPath $node)) { $node = Find-Program node }

if ($env:ENVGATE_LAUNCH -cmatch '^[0-9a-f]{16}$' -and $env:ENVGATE_AGENT -and (Test-Path -LiteralPath $program)) {
  $start, $words = $program, @()
} elseif ($node -and (Test-Path -LiteralPath $script)) {
  $start, $words = $node, @($script, 'run', '--', '${command}')
} else {
  $start, $words = (Find-Program envgate), @('run', '--', '${command}')
}
if (-not $start) {
  [Console]::Error.WriteLine("envgate: ${command} ${MISSING}\`n  ${REMEDY} $PSCommandPath")
  exit 125
}
# PowerShell does not quote for cmd.exe, so a batch file gives way to the script that npm writes beside it.
$beside = $start -replace '\\.cmd$', '.ps1'
if (Test-Path -LiteralPath $beside) { $start = $beside }
if ($MyInvocation.ExpectingInput) { $input | & $start @words @args } else { & $start @words @args }
exit $LASTEXITCODE
`;
}

/** The files of one agent's shim, by name. The first is the one for an editor to start. */
export function shimFiles(host: Host, target: ShimTarget): [name: string, text: string][] {
  if (host.platform !== "win32") return [[target.command, posixShim(target, pathsOf(host).dirname(target.node))]];
  return [
    [`${target.command}.cmd`, batchShim(target, shimFolder(host))],
    [`${target.command}.ps1`, powershellShim(target)],
  ];
}
