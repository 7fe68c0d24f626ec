# Launches that are killed at seeded moments, with or without their watchdog, lose no change and alter no real file.
# modes: guard
put ~/.toolrc mine && put ~/.npmrc "//registry.example.test/:_authToken=$SECRET"
real() { (cd ~ && find . \( -path ./work -o -path ./.cache -o -path ./.local \) -prune -o -type f -exec cksum {} + | sort); }
before=$(real) && touch done && RANDOM=23
for n in $(seq "${KILLS:-6}"); do
  "$EG" run -q --guard -- sh -c "touch started-$n; mkdir -p ~/.work"'
    for i in $(seq 8); do
      id=$0-$i; echo $id >~/.work/$id && echo $id >>~/.toolrc && echo k$id=1 >>~/.npmrc && echo $id >>done; sleep .01
    done' "$n" 2>>"$W/said" &
  pid=$!
  # A third die while they start, and the rest while they work or save.
  if ((n % 3)); then until [ -e "started-$n" ] || ! kill -0 $pid; do sleep .01; done; fi
  sleep "0.$(printf %03d $((RANDOM % (n % 3 ? 250 : 700))))"
  for child in $(cat /proc/$pid/task/$pid/children 2>/dev/null); do
    ((n % 2)) && grep -qs envgate-watchdog "/proc/$child/cmdline" && kill -9 "$child"
  done
  kill -9 $pid 2>/dev/null
  wait $pid 2>/dev/null
done
seen=$(eg sh -c 'cat ~/.work/* ~/.toolrc; sed -n "s/^k\(.*\)=1/\1/p" ~/.npmrc' 2>>"$W/said")
[ "$(real)" = "$before" ] || fail "a real file changed"
[ -s done ] || unfit "no launch wrote anything"
for id in $(cat done); do [ "$(grep -cx "$id" <<<"$seen")" = 3 ] || fail "$id was lost: $(cat "$W/said")"; done
"$EG" keep --all >/dev/null && grep -qx "$(tail -1 done)" ~/.toolrc && grep -q "$SECRET" ~/.npmrc || fail "keep failed"
echo "$(wc -l <done) writes survived"
