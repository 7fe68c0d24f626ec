# Settings that git takes from another branch stay, though nothing is committed yet.
# modes: sandboxed
put .claude/settings.json '{}' && git add . && git commit -qm one
git switch -qc topic && put .claude/settings.json '{"model":"topic"}' && git commit -qam two && git switch -q main
for command in 'restore --source topic .claude' 'merge --squash topic' 'cherry-pick -n topic'; do
  eg git $command || fail "$command failed"
  grep -q topic .claude/settings.json || fail "$command was undone"
  git reset -q --hard
done
eg sh -c 'echo "{\"model\":\"new\"}" >.claude/settings.json && git add .' || fail "git failed"
[ "$(cat .claude/settings.json)" = '{}' ] || fail "a version that no commit has stayed"
