# With a repository in the home itself, what is allowed in one plain folder does not hold in the others.
# modes: guard
git init -q ~ && mkdir ~/one ~/two && export A_TOKEN=$SECRET
cd ~/one && "$EG" allow A_TOKEN >/dev/null
[ "$(eg printenv A_TOKEN)" = "$SECRET" ] || fail "it does not hold where it was allowed"
cd ~/two && [ -z "$(eg printenv A_TOKEN)" ] || fail "it holds in another folder"
