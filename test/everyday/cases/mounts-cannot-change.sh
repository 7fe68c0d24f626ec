# Where a program that enters the holder may not mount, the guard starts all the same, and says what that costs.
# modes: guard
put .env "API_TOKEN=$SECRET" && put ~/.toolrc plain && put "$W/no-mount" '#!/bin/sh\nexit 32' && chmod +x "$W/no-mount"
mount --bind "$W/no-mount" "$(realpath "$(command -v mount)")" || unfit mount
out=$(said sh -c 'cat .env ~/.toolrc')
# Before 0.11 bubblewrap has no overlay of its own.
bwrap --help | grep -q -- --overlay || { [[ $out == *"bubblewrap 0.11"* ]] && exit; }
[[ $out == *"mounts cannot change"*withheld*plain* ]] || fail "$out"
[[ $("$EG" explain "${HOW[@]}") == *"last launch"* ]] || fail "explain does not say so"
