import { lookupFunction } from "./posix";
import { HEADER, type Row } from "./table";

export const zsh = (rows: readonly Row[]): string => `#compdef envgate
${HEADER}

${lookupFunction(rows)}

# Completes the command line that starts at word $1 as if it stood alone.
_envgate_hand_over() {
  shift $(($1 - 1)) words
  ((CURRENT -= $1 - 1))
  _normal
}

_envgate() {
  local at=envgate operands=0 owed= i word
  local -a found takes names expl

  # zsh's own file completion would run a substitution to learn which folder it names.
  [[ $PREFIX$SUFFIX == *('\`'|'$('|'\${'|'$[')* ]] && return 1

  for ((i = 2; i < CURRENT; i++)); do
    word=\${(Q)words[i]}
    if [[ -n $owed ]]; then
      owed=
      [[ $takes[1] == many ]] || takes=()
    elif [[ $word == -- ]]; then
      _envgate_hand_over $((i + 1))
      return
    elif [[ $word == -* ]]; then
      _envgate_lookup "\${at}:$word" && owed=1
      takes=("\${found[@]}")
    elif (($#takes)); then
      continue
    elif _envgate_lookup "\${at}:command $word"; then
      at=$found[1]
    elif _envgate_lookup "\${at}:rest" && [[ $found[2] == command ]]; then
      _envgate_hand_over $i
      return
    else
      ((++operands))
    fi
  done

  if [[ -n $owed || ($#takes != 0 && $PREFIX != -*) ]]; then
    found=("\${takes[@]}")
  elif [[ $PREFIX == --*=* ]]; then
    _envgate_lookup "\${at}:\${PREFIX%%=*}"
    compset -P 1 '*='
  elif [[ $PREFIX != -* ]] && _envgate_lookup "\${at}:commands"; then
    _describe -t commands command found
    return
  elif [[ $PREFIX == -* ]] || ! { _envgate_lookup "\${at}:$operands" || _envgate_lookup "\${at}:rest"; }; then
    _envgate_lookup "\${at}:flags" && _describe -t flags flag found
    return
  fi

  case $found[2] in
    files) _files ;;
    command) _envgate_hand_over $CURRENT ;;
    words) _wanted values expl value compadd -- "\${(@)found[3,-1]}" ;;
    profiles | variables | grants | allowable)
      [[ $found[2] == allowable && $PREFIX == [/.~]* ]] && { _files; return }
      [[ $found[2] == variables ]] && compset -P '*,'
      names=(\${(f)"$(command envgate __names $found[2] 2>/dev/null)"})
      _wanted $found[2] expl $found[2] compadd -a names
      ;;
    *) return 1 ;;
  esac
}

# From fpath this file is the function's body; sourced, it registers the function.
if [[ $funcstack[1] == _envgate ]]; then
  _envgate "$@"
else
  compdef _envgate envgate
fi
`;
