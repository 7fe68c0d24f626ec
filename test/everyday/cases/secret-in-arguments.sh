# A passed credential whose name starts with LD_ is in no command line.
# modes: guard sandboxed
export LD_SDK_KEY=sdk-${SECRET}
"$EG" run -q "${HOW[@]}" --pass LD_SDK_KEY -- sh -c 'printf %s "$LD_SDK_KEY" >got; until [ -e go ]; do sleep .1; done' & launch=$!
until [ -s got ] || ! kill -0 $launch; do sleep .1; done
shown=$(cat /proc/[0-9]*/cmdline | tr '\0' ' ') && touch go && wait
[[ $shown != *$LD_SDK_KEY* ]] || fail "the value is in a process listing"
[ "$(cat got)" = "$LD_SDK_KEY" ] || fail "the command did not get it"
