# Edits of a redacted file in the home last, and keep merges them without storing, printing or losing a secret.
# modes: guard
put ~/dotfiles/npmrc "//registry.example.test/:_authToken=$SECRET\nfund=true" && ln -s dotfiles/npmrc ~/.npmrc
put ~/.bashrc "export API_TOKEN=$OTHER_SECRET"
"$EG" run -q --guard --pass API_TOKEN -- sh -c 'echo save-exact=true >>~/.npmrc; printf "alias l=ls \033[2J\n" >>~/.bashrc' 2>/dev/null
seen=$(eg cat ~/.npmrc ~/.bashrc)
[[ $seen == *save-exact*"alias l"* && $seen != *"$SECRET"* && $seen != *"$OTHER_SECRET"* ]] || fail "the next launch sees: $seen"
! grep -rqe "$SECRET" -e "$OTHER_SECRET" ~/.local/state/envgate || fail "a secret was stored"
shown=$("$EG" keep --diff)
[[ $shown == *"can run a program"*+save-exact=true* && $shown != *"$SECRET"* && $shown != *$'\e'* ]] || fail "the difference: $shown"
echo audit=false >>~/.npmrc
"$EG" keep --all >/dev/null || fail "keep failed"
[ -L ~/.npmrc ] && [ "$(grep -ce "$SECRET" -e save-exact -e audit ~/.npmrc)" = 3 ] || fail "the merge lost a line or the link"
grep -q "$OTHER_SECRET" ~/.bashrc && grep -q "alias l" ~/.bashrc || fail "the merge lost a secret"
"$EG" audit show --details | grep -q "keep .*kept" || fail "keep was not logged"
