# git's gc keeps what the user's settings keep, and a global LFS store is warned of.
# modes: isolated sandboxed
git config --global 'gc.refs/heads/*.reflogExpire' never
GIT_COMMITTER_DATE='2001-01-01T00:00:00Z' git commit -q --allow-empty -m one
eg git gc -q || fail "gc failed"
[ -n "$(git reflog main)" ] || fail "the reflog was emptied"
git config --global lfs.storage ~/large
[[ $("$EG" run "${HOW[@]}" -- true 2>&1) == *lfs.storage* ]] || fail "no warning of lfs.storage"
