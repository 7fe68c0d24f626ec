import { lookupFunction } from "./posix";
import { HEADER, type Row } from "./table";

export const bash = (rows: readonly Row[]): string => `${HEADER}

${lookupFunction(rows)}

# bash splits words at = and :, so this joins again those that no space parted.
_envgate_split() {
  local line=\${COMP_LINE:0:COMP_POINT} i word trimmed
  for ((i = 0; i <= COMP_CWORD; i++)); do
    trimmed=\${line#"\${line%%[![:space:]]*}"}
    word=\${COMP_WORDS[i]-}
    ((i == COMP_CWORD)) && word=$trimmed
    if ((i > 0)) && [[ $trimmed == "$line" ]]; then
      words[\${#words[@]} - 1]+=$word
    else
      words+=("$word") starts+=("$i")
    fi
    line=\${trimmed#"$word"}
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
  elif spec=$(complete -p -- "\${COMP_WORDS[first]##*/}" 2>/dev/null) && [[ $spec == *" -F "* ]]; then
    line=$COMP_LINE
    for ((i = 0; i < first; i++)); do line=\${line#*"\${COMP_WORDS[i]}"}; done
    line=\${line#"\${line%%[![:space:]]*}"}
    COMP_POINT=$((COMP_POINT - \${#COMP_LINE} + \${#line})) COMP_CWORD=$((COMP_CWORD - first))
    COMP_LINE=$line COMP_WORDS=("\${COMP_WORDS[@]:first}")
    spec=\${spec#* -F }
    "\${spec%% *}" "\${COMP_WORDS[0]}" "$replaced" "\${COMP_WORDS[COMP_CWORD - 1]}"
  fi
}

# Not compgen -W, which would expand its words.
_envgate_offer() {
  local word kept=\${current%"$replaced"}
  for word; do
    word=$prefix$word
    [[ $word == "$current"* ]] && COMPREPLY+=("\${word#"$kept"}")
  done
}

_envgate() {
  local replaced=\${2-} at=envgate operands=0 owed= prefix= current i word
  local -a words=() starts=() found=() takes=()
  COMPREPLY=()
  _envgate_split
  local last=$((\${#words[@]} - 1))
  current=\${words[last]#[\\"\\']}

  for ((i = 1; i < last; i++)); do
    word=\${words[i]}
    if [[ $owed ]]; then
      owed=
      [[ \${takes[0]} == many ]] || takes=()
    elif [[ $word == -- ]]; then
      _envgate_hand_over "\${starts[i + 1]}"
      return
    elif [[ $word == -* ]]; then
      takes=()
      _envgate_lookup "$at:$word" && owed=1 takes=("\${found[@]}")
    elif ((\${#takes[@]})); then
      continue
    elif _envgate_lookup "$at:command $word"; then
      at=\${found[0]}
    elif _envgate_lookup "$at:rest" && [[ \${found[1]} == command ]]; then
      _envgate_hand_over "\${starts[i]}"
      return
    else
      operands=$((operands + 1))
    fi
  done

  if [[ $owed || (\${#takes[@]} != 0 && $current != -*) ]]; then
    found=("\${takes[@]}")
  elif [[ $current == --*=* ]]; then
    prefix=\${current%%=*}=
    _envgate_lookup "$at:\${current%%=*}"
  elif [[ $current == -* ]] || ! { _envgate_lookup "$at:$operands" || _envgate_lookup "$at:rest"; }; then
    [[ $current != -* ]] && _envgate_lookup "$at:commands" || _envgate_lookup "$at:flags"
    ((\${#found[@]})) && found=(one words "\${found[@]%%:*}")
  fi

  case \${found[1]-} in
    files) return 0 ;;
    command) _envgate_hand_over "\${starts[last]}"; return ;;
    words) _envgate_offer "\${found[@]:2}" ;;
    profiles | variables | grants | allowable)
      [[ \${found[1]} == allowable && $current == [/.~]* ]] && return 0
      [[ \${found[1]} == variables && $current == *,* ]] && prefix=\${current%,*},
      while IFS= read -r word; do _envgate_offer "$word"; done < <(command envgate __names "\${found[1]}" 2>/dev/null)
      ;;
  esac
  compopt +o default 2>/dev/null
  return 0
}

complete -o default -F _envgate envgate
`;
