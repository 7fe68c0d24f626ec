# The sandbox starts where env takes no long option and no -S, and the command still gets its signals and variables.
# modes: guard sandboxed
# needs: perl
cp /usr/bin/env "$W/env" && put "$W/plain-env" "#!/bin/sh\ncase \$1 in --?* | -S*) exit 125 ;; esac\nexec $W/env \"\$@\""
chmod +x "$W/plain-env" && mount --bind "$W/plain-env" /usr/bin/env || unfit env
out=$(node "$EG" run -q "${HOW[@]}" -- sh -c 'grep SigIgn /proc/self/status; echo "$LANG"; export -p | grep -c RENAMED' 2>&1)
[[ $out == *0000$'\n'C.UTF-8$'\n'0 ]] || fail "$out"
