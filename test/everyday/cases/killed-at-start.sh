# Killed while the sandbox is being built, envgate leaves nothing running.
# modes: guard sandboxed
for i in $(seq 200); do put s$i/.env "A_TOKEN=${SECRET}$i"; done
children() { cat /proc/"$1"/task/*/children 2>/dev/null; }
mounting() { for c in $(children "$1"); do [ "$(cat /proc/$c/comm 2>/dev/null)" = bwrap ] && [ -n "$(children $c)" ] || mounting $c && return; done; false; }
"$EG" run -q "${HOW[@]}" -- sh -c 'sleep 2; touch alive' & launch=$!
until mounting $launch || ! kill -0 $launch; do :; done
sleep .03 && kill -KILL $launch && sleep 5
[ ! -e alive ] || fail "the command outlived envgate"
