# When overlapping launches write one file, the version that loses is saved and named.
# modes: guard
begin 'echo first >~/report.md' true
eg sh -c 'echo second >~/report.md' 2>/dev/null
finish
grep -qx second ~/.local/state/envgate/pending/v1/*/replaced-*"$HOME/report.md" || fail "a version was lost"
grep -q 'report.md had another pending version' "$W/said" || fail "it was not named"
[[ $(said sh -c 'echo third >~/report.md') != *another* ]] || fail "an ordinary edit was named"
