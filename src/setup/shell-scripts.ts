// What a start-up file loads, and the one line that loads it. Pure: the platform is data.
import { type Host, isWithin, pathsOf } from "../base/host";
import { fishWord, powershellWord, shellWord } from "../base/quote";

export type ShellName = "bash" | "zsh" | "fish" | "powershell";

const HEADER = `# Written by envgate setup. It keeps the shims first on PATH, and loads the completions.
# Version managers and virtual environments prepend to PATH at any time, so it is checked at each prompt.`;

/** For sh too, which may read the same ~/.profile as bash. */
const posixPath = (shims: string): string => `${HEADER}
_envgate_path() {
  set -- "$?" ${shellWord(shims)} ":$PATH:"
  case $3 in ":$2:"*) return "$1" ;; esac
  case $3 in *":$2:"*) set -- "$1" "$2" "\${3%%":$2:"*}:\${3#*":$2:"}" ;; esac
  PATH=$2\${3%:}
  export PATH
  return "$1"
}
_envgate_path || :
`;

const bash = (shims: string, completions: string): string => `${posixPath(shims)}
case \${BASH_VERSION:+bash}$- in bash*i*)
  case \${PROMPT_COMMAND-} in *_envgate_path*) ;; *)
    # The test keeps a child shell quiet if PROMPT_COMMAND is exported.
    PROMPT_COMMAND="\${PROMPT_COMMAND:+$PROMPT_COMMAND
}"'\${_envgate_loaded:+_envgate_path}' ;;
  esac
  _envgate_loaded=1
  shopt -oq posix || . ${shellWord(completions)} ;;
esac
`;

const zsh = (shims: string, completions: string): string => `${posixPath(shims)}
if [[ -o interactive ]]; then
  # compinit may run after this file, or never.
  _envgate_prompt() {
    _envgate_path
    if (( $+functions[compdef] && ! $+functions[_envgate] )); then . ${shellWord(completions)}; fi
  }
  precmd_functions=(\${precmd_functions:#_envgate_prompt} _envgate_prompt)
  _envgate_prompt
fi
`;

const fish = (shims: string, completions: string): string => `${HEADER}
function _envgate_path --on-event fish_prompt --on-event fish_preexec
    set -l shims ${fishWord(shims)}
    test "$PATH[1]" = $shims; and return
    set -l others
    for folder in $PATH
        test "$folder" = $shims; or set -a others $folder
    end
    set -gx PATH $shims $others
end
_envgate_path
if status is-interactive
    source ${fishWord(completions)}
end
`;

const powershell = (shims: string, completions: string): string => `\uFEFF${HEADER}
function global:Set-EnvgatePath {
  $shims = ${powershellWord(shims)}
  $separator = [IO.Path]::PathSeparator
  $env:PATH = (@($shims) + @("$env:PATH".Split($separator) | Where-Object { $_ -ne $shims })) -join $separator
}
Set-EnvgatePath
if ("$function:prompt" -notmatch 'Set-EnvgatePath') {
  $global:EnvgateEarlierPrompt = $function:prompt
  function global:prompt { & $global:EnvgateEarlierPrompt; Set-EnvgatePath }
}
. ${powershellWord(completions)}
`;

export const INIT_SCRIPTS: Record<ShellName, { file: string; text: (shims: string, completions: string) => string }> = {
  bash: { file: "init.sh", text: bash },
  zsh: { file: "init.zsh", text: zsh },
  fish: { file: "init.fish", text: fish },
  powershell: { file: "init.ps1", text: powershell },
};

/** It starts from $HOME where it can, so that a start-up file that is shared between machines works on each. */
export function loadingLine(host: Host, shell: ShellName, script: string): string {
  const inHome = isWithin(host, host.home, script) ? pathsOf(host).relative(host.home, script) : undefined;
  if (shell === "powershell") {
    const path = inHome ? `(Join-Path $HOME ${powershellWord(inHome)})` : powershellWord(script);
    return `if (Test-Path -LiteralPath ${path}) { . ${path} }`;
  }
  const word = shell === "fish" ? fishWord : shellWord;
  const path = inHome ? `"$HOME"/${word(inHome)}` : word(script);
  return shell === "fish" ? `if test -r ${path}; source ${path}; end` : `if [ -r ${path} ]; then . ${path}; fi`;
}
