# A deletion, and a folder that was removed and made again, last for later launches and reach the home through keep.
# modes: guard
# needs: tar
put ~/.tool/old/a 1 && put ~/.tool/old/sub/b 2 && put ~/.tool/gone/c 3 && put ~/.tool/d 4 && put ~/.tool/e 5
eg sh -c 'cd ~/.tool; rm -r old gone d; mkdir -p old/sub; echo new >old/sub/n; mv e f' 2>/dev/null
tree='cd ~/.tool && find . | sort | xargs'
want='. ./f ./old ./old/sub ./old/sub/n'
[ "$(eg sh -c "$tree")" = "$want" ] || fail "the next launch sees: $(eg sh -c "$tree")"
[ -e ~/.tool/old/a ] && [ -e ~/.tool/d ] || fail "a real file is gone"
put ~/.tool/gone/mine 6
[ "$(eg ls ~/.tool/gone)" = mine ] || fail "the user's new file is hidden"
rm ~/.tool/gone/mine
"$EG" keep --all >/dev/null && [ "$(sh -c "$tree")" = "$want" ] || fail "keep left: $(sh -c "$tree")"
eg sh -c 'mkdir ~/.new; echo x >~/.new/x' 2>/dev/null && eg rm -r ~/.new
[[ $("$EG" keep) == Nothing* ]] || fail "a file that the agent removed again is pending"
