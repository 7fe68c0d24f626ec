# On a full disk the agent's work is named, stays where it is, and becomes pending once there is room.
# modes: guard
state=~/.local/state/envgate && mount -t tmpfs -o size=2m tmpfs $state || unfit tmpfs
out=$(said sh -c 'echo work >~/report.md; cat /dev/zero >/tmp/filler')
[[ $out == *report.md*"envgate keep"* ]] || fail "at exit: $out"
find $state -name filler -delete
"$EG" keep ~/report.md >/dev/null && grep -q work ~/report.md || fail "the report was lost"
