# "Don't ask again" lasts for guarded launches, and stays out of the real settings. A token in git's stays withheld.
# modes: guard
token=madeup$(head -c 12 /dev/urandom | od -An -tx1 | tr -d ' ')Zq7
git commit -q --allow-empty -m one && git remote add origin "https://me:$token@example.test/a.git" && mkdir .claude
eg sh -ec 'echo "{\"permissions\":{\"allow\":[\"a\"]}}" >.claude/settings.local.json; git stash -qu; git config branch.main.remote origin'  || fail "git failed"
[ -z "$(ls .claude)" ] || fail "the real settings changed"
eg grep -q allow .claude/settings.local.json || fail "the answer was lost"
[ "$(git config branch.main.remote)" = origin ] || fail "the upstream was not recorded"
eg sh -c 'git config user.name "$(git config remote.origin.url)"; git config core.pager x; cat .git/config' >"$W/seen"
! grep -rq "$token" "$W/seen" ~/.local/state/envgate || fail "the token got out"
[ "$(grep -c "$token" .git/config)" = 1 ] || fail "the token was lost or moved"
