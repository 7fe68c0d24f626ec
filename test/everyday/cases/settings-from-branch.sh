# Settings that git takes from another branch stay, though nothing is committed yet.
# modes: sandboxed
put .claude/settings.json '{}' && git add . && git commit -qm one
git switch -qc topic && put .claude/settings.json '{"model":"topic"}' && git commit -qam two && git switch -q main
for command in 'restore --source topic .claude' 'merge --squash topic' 'cherry-pick -n topic'; do
  eg git $command || fail "$command failed"
  grep -q topic .claude/settings.json || fail "$command was undone"
  git reset -q --hard
done
said=$(eg sh -c 'echo "{\"model\":\"new\"}" >.claude/settings.json' 2>&1)
grep -q new .claude/settings.json && [[ $said == *review*settings.json* ]] || fail "an edit was undone, or not named: $said"
