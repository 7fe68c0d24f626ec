# A grant that is allowed during a launch does not cover a remote that the agent has added.
# modes: guard
git remote add origin https://github.com/me/app.git
export GH_TOKEN=$SECRET
begin 'git remote add other https://github.com/me/private.git' true
retry grep -q private .git/config || unfit "the remote"
answer=$("$EG" allow github 2>&1)
finish
grep -q 'not granted.*me/private' "$W/said" || fail "the new remote was granted: $answer $(cat "$W/said" ~/.local/state/envgate/remotes/*)"
! grep -q 'not granted.*me/app' "$W/said" || fail "your own remote was not granted"
