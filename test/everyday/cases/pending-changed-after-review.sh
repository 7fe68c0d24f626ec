# keep does not apply what a running agent has written into a pending file since you looked at it.
# modes: guard
eg sh -c 'echo fine >~/.toolrc'
begin 'echo planted >~/.toolrc' true
"$EG" keep ~/.toolrc &>/dev/null
! grep -qs planted ~/.toolrc || fail "the running launch's write was kept"
finish
"$EG" keep ~/.toolrc >/dev/null && grep -q planted ~/.toolrc || fail "it cannot be kept after the launch"
