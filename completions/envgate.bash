# Generated from envgate's command definitions by `envgate completion`. Do not edit.

_envgate_lookup() {
  case $1 in
    'envgate:flags') found=('-V:output the version number' '--version:output the version number' '-h:display help for command' '--help:display help for command') ;;
    'envgate:commands') found=('run:run a command with a filtered environment' 'setup:make plain agent commands go through envgate' 'allow:give this project'\''s agents a variable, path, host, port or grant' 'keep:review, keep or discard a guarded agent'\''s pending changes' 'leaks:find the secrets that your agents saw, or that are in files' 'explain:say why a variable, path or host is given or withheld' 'doctor:check the set-up, and fail a CI job on a leak' 'profile:manage profiles and approvals' 'scan:scan one shell command: exit 0 allow, 1 block, 2 warn' 'audit:read and check the audit log' 'completion:print a shell'\''s completion script' 'help:display help for command') ;;
    'envgate:command run') found=('envgate run') ;;
    'envgate run:flags') found=('-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project'\''s envgate.toml' '--agent:treat the command as this agent' '--pass:keep these names or globs' '--drop:withhold these names or globs' '--set:set a variable' '--agent-key:the agent'\''s own sign-in' '--home:the child'\''s home' '--grant:lend a sign-in without its token: github, npm, ssh or sign' '--mask:take secrets out of what the model is sent' '--no-mask:send the model'\''s requests unmasked' '--scan:scan each shell command with Tirith before it runs' '--allow-host:let it reach only these hosts, or a set such as @npm' '--allow-port:a loopback port outside that it can still reach' '--publish:a port of its own that loopback outside can reach' '--browser:give the agent a browser through the gate' '--guard:your own home, with no credential in sight (Linux)' '--no-guard:turn the guard off' '-q:do not name what was withheld (or ENVGATE_QUIET=1)' '--quiet:do not name what was withheld (or ENVGATE_QUIET=1)' '-h:display help for command' '--help:display help for command') ;;
    'envgate run:-p') found=(one profiles) ;;
    'envgate run:--profile') found=(one profiles) ;;
    'envgate run:--config') found=(one files) ;;
    'envgate run:--agent-config') found=(one files) ;;
    'envgate run:--agent') found=(one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe) ;;
    'envgate run:--pass') found=(one variables) ;;
    'envgate run:--drop') found=(one variables) ;;
    'envgate run:--set') found=(one text) ;;
    'envgate run:--agent-key') found=(one words pass broker drop) ;;
    'envgate run:--home') found=(one words real disposable persistent) ;;
    'envgate run:--grant') found=(one grants) ;;
    'envgate run:--allow-host') found=(one text) ;;
    'envgate run:--allow-port') found=(one text) ;;
    'envgate run:--publish') found=(one text) ;;
    'envgate run:rest') found=(many command) ;;
    'envgate:command setup') found=('envgate setup') ;;
    'envgate setup:flags') found=('--level:instead of the strongest that works here' '--shim:this is the agent, not a program of that name' '-y:do not ask' '--yes:do not ask' '--undo:take back everything that setup changed' '-h:display help for command' '--help:display help for command') ;;
    'envgate setup:--level') found=(one words filter mask guard) ;;
    'envgate setup:--shim') found=(one text) ;;
    'envgate:command allow') found=('envgate allow') ;;
    'envgate allow:flags') found=('--write:let them change the paths too' '--everywhere:in every project' '--remove:take it back' '-h:display help for command' '--help:display help for command') ;;
    'envgate allow:rest') found=(many allowable) ;;
    'envgate:command keep') found=('envgate keep') ;;
    'envgate keep:flags') found=('--all:every pending change of this project' '--diff:only show the differences' '--discard:drop the changes instead' '-h:display help for command' '--help:display help for command') ;;
    'envgate keep:rest') found=(many files) ;;
    'envgate:command leaks') found=('envgate leaks') ;;
    'envgate leaks:flags') found=('--staged:search what the next commit would add' '--scrub:take the secrets out of the transcripts, after asking' '-y:do not ask' '--yes:do not ask' '--fail-on:with warn, warnings exit 1 too' '--format:the report'\''s format' '--json:short for --format json' '--output:write that format there, and the text report here' '--ignore:accept a variable without granting it' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project'\''s envgate.toml' '-h:display help for command' '--help:display help for command') ;;
    'envgate leaks:--fail-on') found=(one words warn fail) ;;
    'envgate leaks:--format') found=(one words text json sarif junit github) ;;
    'envgate leaks:--output') found=(one files) ;;
    'envgate leaks:--ignore') found=(one variables) ;;
    'envgate leaks:-p') found=(one profiles) ;;
    'envgate leaks:--profile') found=(one profiles) ;;
    'envgate leaks:--config') found=(one files) ;;
    'envgate leaks:--agent-config') found=(one files) ;;
    'envgate leaks:rest') found=(many files) ;;
    'envgate:command explain') found=('envgate explain') ;;
    'envgate explain:flags') found=('-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project'\''s envgate.toml' '--agent:treat the command as this agent' '--pass:keep these names or globs' '--drop:withhold these names or globs' '--set:set a variable' '--agent-key:the agent'\''s own sign-in' '--home:the child'\''s home' '--grant:lend a sign-in without its token: github, npm, ssh or sign' '--mask:take secrets out of what the model is sent' '--no-mask:send the model'\''s requests unmasked' '--scan:scan each shell command with Tirith before it runs' '--allow-host:let it reach only these hosts, or a set such as @npm' '--allow-port:a loopback port outside that it can still reach' '--publish:a port of its own that loopback outside can reach' '--browser:give the agent a browser through the gate' '--guard:your own home, with no credential in sight (Linux)' '--no-guard:turn the guard off' '--json:print JSON' '--all:list plain variables, redirects and paths too' '-h:display help for command' '--help:display help for command') ;;
    'envgate explain:-p') found=(one profiles) ;;
    'envgate explain:--profile') found=(one profiles) ;;
    'envgate explain:--config') found=(one files) ;;
    'envgate explain:--agent-config') found=(one files) ;;
    'envgate explain:--agent') found=(one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe) ;;
    'envgate explain:--pass') found=(one variables) ;;
    'envgate explain:--drop') found=(one variables) ;;
    'envgate explain:--set') found=(one text) ;;
    'envgate explain:--agent-key') found=(one words pass broker drop) ;;
    'envgate explain:--home') found=(one words real disposable persistent) ;;
    'envgate explain:--grant') found=(one grants) ;;
    'envgate explain:--allow-host') found=(one text) ;;
    'envgate explain:--allow-port') found=(one text) ;;
    'envgate explain:--publish') found=(one text) ;;
    'envgate explain:rest') found=(many variables) ;;
    'envgate:command doctor') found=('envgate doctor') ;;
    'envgate doctor:flags') found=('-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project'\''s envgate.toml' '--agent:treat the command as this agent' '--pass:keep these names or globs' '--drop:withhold these names or globs' '--set:set a variable' '--agent-key:the agent'\''s own sign-in' '--home:the child'\''s home' '--grant:lend a sign-in without its token: github, npm, ssh or sign' '--mask:take secrets out of what the model is sent' '--no-mask:send the model'\''s requests unmasked' '--scan:scan each shell command with Tirith before it runs' '--allow-host:let it reach only these hosts, or a set such as @npm' '--allow-port:a loopback port outside that it can still reach' '--publish:a port of its own that loopback outside can reach' '--browser:give the agent a browser through the gate' '--guard:your own home, with no credential in sight (Linux)' '--no-guard:turn the guard off' '--all:list every check, the passes too' '--strict:exit 1 if a check fails' '--fail-on:as --strict; with warn, warnings count too' '--format:the report'\''s format' '--json:short for --format json' '--output:write that format there, and the text report here' '--ignore:accept a variable without granting it' '--skip:skip a check, or a group such as bypass' '--ambient:judge the present environment as if it were the agent'\''s' '--leaks:search files and folders, as envgate leaks does' '--remote:roundtrip through '\''ssh HOST'\'', '\''docker exec -i NAME'\'' and the like' '--server-url:roundtrip through a WebCodex server' '--user-token-file:the file with its user token' '--project:its project, as agent:CLIENT:PROJECT' '-h:display help for command' '--help:display help for command') ;;
    'envgate doctor:-p') found=(one profiles) ;;
    'envgate doctor:--profile') found=(one profiles) ;;
    'envgate doctor:--config') found=(one files) ;;
    'envgate doctor:--agent-config') found=(one files) ;;
    'envgate doctor:--agent') found=(one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe) ;;
    'envgate doctor:--pass') found=(one variables) ;;
    'envgate doctor:--drop') found=(one variables) ;;
    'envgate doctor:--set') found=(one text) ;;
    'envgate doctor:--agent-key') found=(one words pass broker drop) ;;
    'envgate doctor:--home') found=(one words real disposable persistent) ;;
    'envgate doctor:--grant') found=(one grants) ;;
    'envgate doctor:--allow-host') found=(one text) ;;
    'envgate doctor:--allow-port') found=(one text) ;;
    'envgate doctor:--publish') found=(one text) ;;
    'envgate doctor:--fail-on') found=(one words warn fail) ;;
    'envgate doctor:--format') found=(one words text json sarif junit github) ;;
    'envgate doctor:--output') found=(one files) ;;
    'envgate doctor:--ignore') found=(one variables) ;;
    'envgate doctor:--skip') found=(one text) ;;
    'envgate doctor:--leaks') found=(many files) ;;
    'envgate doctor:--remote') found=(one text) ;;
    'envgate doctor:--server-url') found=(one text) ;;
    'envgate doctor:--user-token-file') found=(one files) ;;
    'envgate doctor:--project') found=(one text) ;;
    'envgate:command profile') found=('envgate profile') ;;
    'envgate profile:flags') found=('-h:display help for command' '--help:display help for command') ;;
    'envgate profile:commands') found=('list:list the profiles and bindings, and say which is effective here' 'show:show a profile'\''s settings and where each comes from' 'init:write an envgate.toml that fits this project' 'pass:grant variables to the effective profile, for good' 'trust:review and approve the project'\''s envgate.toml' 'untrust:forget every approval of the project'\''s envgate.toml' 'refresh:run the profile'\''s init_script again' 'reset:delete a profile'\''s persistent home, browser sign-ins and downloads' 'help:display help for command') ;;
    'envgate profile:command list') found=('envgate profile list') ;;
    'envgate profile list:flags') found=('-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project'\''s envgate.toml' '--json:print JSON' '-h:display help for command' '--help:display help for command') ;;
    'envgate profile list:-p') found=(one profiles) ;;
    'envgate profile list:--profile') found=(one profiles) ;;
    'envgate profile list:--config') found=(one files) ;;
    'envgate profile list:--agent-config') found=(one files) ;;
    'envgate profile:command show') found=('envgate profile show') ;;
    'envgate profile show:flags') found=('-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project'\''s envgate.toml' '--json:print JSON' '-h:display help for command' '--help:display help for command') ;;
    'envgate profile show:-p') found=(one profiles) ;;
    'envgate profile show:--profile') found=(one profiles) ;;
    'envgate profile show:--config') found=(one files) ;;
    'envgate profile show:--agent-config') found=(one files) ;;
    'envgate profile show:0') found=(one profiles) ;;
    'envgate profile:command init') found=('envgate profile init') ;;
    'envgate profile init:flags') found=('-h:display help for command' '--help:display help for command') ;;
    'envgate profile:command pass') found=('envgate profile pass') ;;
    'envgate profile pass:flags') found=('-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project'\''s envgate.toml' '-h:display help for command' '--help:display help for command') ;;
    'envgate profile pass:-p') found=(one profiles) ;;
    'envgate profile pass:--profile') found=(one profiles) ;;
    'envgate profile pass:--config') found=(one files) ;;
    'envgate profile pass:--agent-config') found=(one files) ;;
    'envgate profile pass:rest') found=(many variables) ;;
    'envgate profile:command trust') found=('envgate profile trust') ;;
    'envgate profile trust:flags') found=('-y:do not ask' '--yes:do not ask' '-h:display help for command' '--help:display help for command') ;;
    'envgate profile:command untrust') found=('envgate profile untrust') ;;
    'envgate profile untrust:flags') found=('-h:display help for command' '--help:display help for command') ;;
    'envgate profile:command refresh') found=('envgate profile refresh') ;;
    'envgate profile refresh:flags') found=('-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project'\''s envgate.toml' '-h:display help for command' '--help:display help for command') ;;
    'envgate profile refresh:-p') found=(one profiles) ;;
    'envgate profile refresh:--profile') found=(one profiles) ;;
    'envgate profile refresh:--config') found=(one files) ;;
    'envgate profile refresh:--agent-config') found=(one files) ;;
    'envgate profile:command reset') found=('envgate profile reset') ;;
    'envgate profile reset:flags') found=('-h:display help for command' '--help:display help for command') ;;
    'envgate profile reset:0') found=(one profiles) ;;
    'envgate profile:command help') found=('envgate profile help') ;;
    'envgate profile help:0') found=(one words list show init pass trust untrust refresh reset) ;;
    'envgate:command scan') found=('envgate scan') ;;
    'envgate scan:flags') found=('-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project'\''s envgate.toml' '--agent:treat the command as this agent' '--pass:keep these names or globs' '--drop:withhold these names or globs' '--set:set a variable' '--agent-key:the agent'\''s own sign-in' '--home:the child'\''s home' '--grant:lend a sign-in without its token: github, npm, ssh or sign' '--mask:take secrets out of what the model is sent' '--no-mask:send the model'\''s requests unmasked' '--scan:scan each shell command with Tirith before it runs' '--allow-host:let it reach only these hosts, or a set such as @npm' '--allow-port:a loopback port outside that it can still reach' '--publish:a port of its own that loopback outside can reach' '--browser:give the agent a browser through the gate' '--guard:your own home, with no credential in sight (Linux)' '--no-guard:turn the guard off' '--json:print JSON' '--hook:read and answer as this agent'\''s hook' '-h:display help for command' '--help:display help for command') ;;
    'envgate scan:-p') found=(one profiles) ;;
    'envgate scan:--profile') found=(one profiles) ;;
    'envgate scan:--config') found=(one files) ;;
    'envgate scan:--agent-config') found=(one files) ;;
    'envgate scan:--agent') found=(one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe) ;;
    'envgate scan:--pass') found=(one variables) ;;
    'envgate scan:--drop') found=(one variables) ;;
    'envgate scan:--set') found=(one text) ;;
    'envgate scan:--agent-key') found=(one words pass broker drop) ;;
    'envgate scan:--home') found=(one words real disposable persistent) ;;
    'envgate scan:--grant') found=(one grants) ;;
    'envgate scan:--allow-host') found=(one text) ;;
    'envgate scan:--allow-port') found=(one text) ;;
    'envgate scan:--publish') found=(one text) ;;
    'envgate scan:--hook') found=(one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe) ;;
    'envgate:command audit') found=('envgate audit') ;;
    'envgate audit:flags') found=('-h:display help for command' '--help:display help for command') ;;
    'envgate audit:commands') found=('show:list the records, newest last' 'verify:check the whole chain' 'archive:set the log aside and start a new one' 'help:display help for command') ;;
    'envgate audit:command show') found=('envgate audit show') ;;
    'envgate audit show:flags') found=('--json:print JSON' '--details:every record of each launch' '--launch:only this launch' '--agent:only this agent'\''s launches' '--variable:only launches that passed, brokered or withheld it' '--since:from a date, or an age such as 2h or 7d' '--until:up to a date or an age' '--last:only this many of the newest' '-h:display help for command' '--help:display help for command') ;;
    'envgate audit show:--launch') found=(one text) ;;
    'envgate audit show:--agent') found=(one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe) ;;
    'envgate audit show:--variable') found=(one variables) ;;
    'envgate audit show:--since') found=(one text) ;;
    'envgate audit show:--until') found=(one text) ;;
    'envgate audit show:--last') found=(one text) ;;
    'envgate audit:command verify') found=('envgate audit verify') ;;
    'envgate audit verify:flags') found=('--json:print JSON' '-h:display help for command' '--help:display help for command') ;;
    'envgate audit:command archive') found=('envgate audit archive') ;;
    'envgate audit archive:flags') found=('-h:display help for command' '--help:display help for command') ;;
    'envgate audit:command help') found=('envgate audit help') ;;
    'envgate audit help:0') found=(one words show verify archive) ;;
    'envgate:command completion') found=('envgate completion') ;;
    'envgate completion:flags') found=('-h:display help for command' '--help:display help for command') ;;
    'envgate completion:0') found=(one words bash zsh fish powershell) ;;
    'envgate:command help') found=('envgate help') ;;
    'envgate help:0') found=(one words run setup allow keep leaks explain doctor profile scan audit completion) ;;
    *) found=(); return 1 ;;
  esac
}

# bash splits words at = and :, so this joins again those that no space parted.
_envgate_split() {
  local line=${COMP_LINE:0:COMP_POINT} i word trimmed
  for ((i = 0; i <= COMP_CWORD; i++)); do
    trimmed=${line#"${line%%[![:space:]]*}"}
    word=${COMP_WORDS[i]-}
    ((i == COMP_CWORD)) && word=$trimmed
    if ((i > 0)) && [[ $trimmed == "$line" ]]; then
      words[${#words[@]} - 1]+=$word
    else
      words+=("$word") starts+=("$i")
    fi
    line=${trimmed#"$word"}
  done
}

# Completes the command line that starts at word $1 as if it stood alone.
_envgate_hand_over() {
  local first=$1 i line spec
  if declare -F _command_offset >/dev/null; then
    local words cword
    _command_offset "$first"
  elif ((first == COMP_CWORD)); then
    compopt -o filenames 2>/dev/null
    while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen -c -- "$replaced")
  elif spec=$(complete -p -- "${COMP_WORDS[first]##*/}" 2>/dev/null) && [[ $spec == *" -F "* ]]; then
    line=$COMP_LINE
    for ((i = 0; i < first; i++)); do line=${line#*"${COMP_WORDS[i]}"}; done
    line=${line#"${line%%[![:space:]]*}"}
    COMP_POINT=$((COMP_POINT - ${#COMP_LINE} + ${#line})) COMP_CWORD=$((COMP_CWORD - first))
    COMP_LINE=$line COMP_WORDS=("${COMP_WORDS[@]:first}")
    spec=${spec#* -F }
    "${spec%% *}" "${COMP_WORDS[0]}" "$replaced" "${COMP_WORDS[COMP_CWORD - 1]}"
  fi
}

# Not compgen -W, which would expand its words.
_envgate_offer() {
  local word kept=${current%"$replaced"}
  for word; do
    word=$prefix$word
    [[ $word == "$current"* ]] && COMPREPLY+=("${word#"$kept"}")
  done
}

_envgate() {
  local replaced=${2-} at=envgate operands=0 owed= prefix= current i word
  local -a words=() starts=() found=() takes=()
  COMPREPLY=()
  _envgate_split
  local last=$((${#words[@]} - 1))
  current=${words[last]#[\"\']}

  for ((i = 1; i < last; i++)); do
    word=${words[i]}
    if [[ $owed ]]; then
      owed=
      [[ ${takes[0]} == many ]] || takes=()
    elif [[ $word == -- ]]; then
      _envgate_hand_over "${starts[i + 1]}"
      return
    elif [[ $word == -* ]]; then
      takes=()
      _envgate_lookup "$at:$word" && owed=1 takes=("${found[@]}")
    elif ((${#takes[@]})); then
      continue
    elif _envgate_lookup "$at:command $word"; then
      at=${found[0]}
    elif _envgate_lookup "$at:rest" && [[ ${found[1]} == command ]]; then
      _envgate_hand_over "${starts[i]}"
      return
    else
      operands=$((operands + 1))
    fi
  done

  if [[ $owed || (${#takes[@]} != 0 && $current != -*) ]]; then
    found=("${takes[@]}")
  elif [[ $current == --*=* ]]; then
    prefix=${current%%=*}=
    _envgate_lookup "$at:${current%%=*}"
  elif [[ $current == -* ]] || ! { _envgate_lookup "$at:$operands" || _envgate_lookup "$at:rest"; }; then
    [[ $current != -* ]] && _envgate_lookup "$at:commands" || _envgate_lookup "$at:flags"
    ((${#found[@]})) && found=(one words "${found[@]%%:*}")
  fi

  case ${found[1]-} in
    files) return 0 ;;
    command) _envgate_hand_over "${starts[last]}"; return ;;
    words) _envgate_offer "${found[@]:2}" ;;
    profiles | variables | grants | allowable)
      [[ ${found[1]} == allowable && $current == [/.~]* ]] && return 0
      [[ ${found[1]} == variables && $current == *,* ]] && prefix=${current%,*},
      while IFS= read -r word; do _envgate_offer "$word"; done < <(command envgate __names "${found[1]}" 2>/dev/null)
      ;;
  esac
  compopt +o default 2>/dev/null
  return 0
}

complete -o default -F _envgate envgate
