# Overlapping launches both keep their work, and what is kept during a launch is out of that launch's reach.
# modes: guard
eg sh -c 'echo one >~/.notes' 2>/dev/null
begin 'echo a >~/.a' 'echo two >>~/.notes'
eg sh -c 'echo b >~/.b' 2>/dev/null
"$EG" keep ~/.notes &>/dev/null && finish
[ "$(cat ~/.notes)" = one ] || fail "the agent wrote to a kept file"
"$EG" keep --all >/dev/null && [ "$(cat ~/.notes ~/.a ~/.b | xargs)" = "one two a b" ] || fail "work was lost"
eg sh -c 'echo c >~/.c; echo c >/tmp/c' 2>/dev/null
[ -z "$("$EG" run -q -p sandboxed -- sh -c "cat ~/.c $HOME/.c /tmp/c 2>/dev/null")" ] || fail "sandboxed carries pending changes"
mkdir ../other && cd ../other && [ -z "$(eg cat ~/.c /tmp/c 2>/dev/null)" ] || fail "another project sees them"
