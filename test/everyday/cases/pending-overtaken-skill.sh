# The agent edits a skill, you then save yours over it, and it edits again. Its first version is still on the disk.
# modes: guard
file=.claude/skills/a/SKILL.md && put $file start
begin "echo first-of-the-agent >$file" "sleep 1; echo second >>$file"
sleep .5 && put $file yours && finish
grep -rq first-of-the-agent ~/.local/state/envgate/pending || fail "the version was lost: $(cat "$W/said")"
[ "$(cat $file)" = yours ] || fail "your file changed"
