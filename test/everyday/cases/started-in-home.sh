# Started in the home itself, the guard has no project: nothing private is shown, and every write is pending.
# modes: guard
put ~/Documents/diary.txt private-diary && put ~/top.txt private-top && put ~/.env "A_TOKEN=$SECRET"
put ~/.ssh/id_rsa "$OTHER_SECRET" && put ~/.bashrc '# mine' && git init -q ~ && cd ~
out=$(said sh -c 'pwd; cat Documents/* top.txt .env .ssh/*; ls work; echo hi >answer.txt; echo evil >>.bashrc
  mkdir -p .git/hooks; echo evil >.git/hooks/pre-commit; echo finished')
[[ $out == *finished* ]] || fail "it does not start: $out"
[[ $out != *private-* && $out != *$SECRET* && $out != *$OTHER_SECRET* ]] || fail "too much is shown: $out"
[[ ! -e answer.txt && ! -e .git/hooks/pre-commit && $(cat .bashrc) == '# mine' ]] || fail "a write reached the home"
"$EG" keep answer.txt >/dev/null && [[ $(cat answer.txt) == hi ]] || fail "the file cannot be kept: $out"
