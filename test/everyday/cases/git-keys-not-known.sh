# A key that is not known to be harmless stays private, and so does an upstream on a remote that the agent added.
# modes: guard
git commit -q --allow-empty -m one && git remote add origin https://example.test/a.git
eg sh -c 'git config invented.later ./x; git config pull.rebase true; git remote add other https://other.test/a.git
  sleep 1; git config branch.main.remote other; git config branch.b.remote origin'
! git config invented.later || fail "an unknown key reached the real file"
! git config branch.main.remote || fail "your next push would go to the agent's remote"
[ "$(git config pull.rebase) $(git config branch.b.remote)" = 'true origin' ] || fail "a harmless key was held back"
[ "$(eg git config branch.main.remote)" = other ] || fail "the agent lost its upstream"
eg sh -c 'git config branch.c.remote later; sleep 1; git remote add later https://later.test/a.git; git config remote.later.promisor true'
! git config --get-regexp 'branch.c.remote|promisor' || fail "your git would contact the agent's remote"
"$EG" keep --discard --all >/dev/null && eg git remote rename origin upstream
[ "$(git config branch.b.remote)" = upstream ] || fail "a rename was half applied"
