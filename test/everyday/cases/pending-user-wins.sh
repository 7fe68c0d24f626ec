# The user's later change wins in a launch and in keep, and a hidden file is neither shown nor replaced.
# modes: guard
put ~/.toolrc old && put ~/.otherrc old && put ~/Documents/tax.txt private && put ~/Documents/same.md mine
begin 'echo agent >~/.toolrc; echo agent >~/.otherrc; mkdir -p ~/Documents; echo agent >~/Documents/same.md' :
put ~/.otherrc during && finish && put ~/.toolrc after
[ "$(eg cat ~/.toolrc ~/.otherrc | xargs)" = "after during" ] || fail "the agent's version hides the user's"
[ "$(eg sh -c 'ls ~/Documents; cat ~/Documents/*' | xargs)" = "same.md agent" ] || fail "a hidden folder shows"
"$EG" keep --all &>/dev/null && fail "keep reported success"
[ "$(cat ~/.toolrc ~/.otherrc ~/Documents/same.md | xargs)" = "after during mine" ] || fail "keep overwrote the user's file"
"$EG" keep --discard --all >/dev/null && [[ $("$EG" keep) == Nothing* ]] || fail "nothing was discarded"
put ~/.notes/a visible && eg sh -c 'echo more >>~/.notes/a' 2>/dev/null
printf '[profiles.PROFILE.sandbox]\nhide = ["~/.notes"]\n' | conf
! eg cat ~/.notes/a 2>/dev/null || fail "a pending file uncovered a hidden one"
