# You add a permission rule while the agent saves an answer. It sees both, and only yours is in the real file.
# modes: guard
file=.claude/settings.local.json && put $file '{"permissions":{"allow":["first"]}}'
begin "echo '{\"permissions\":{\"allow\":[\"first\",\"agents\"]}}' >$file" "sleep 1; cat $file >seen"
sleep .5 && put $file '{"permissions":{"allow":["first","users"]}}' && finish
grep -q agents seen && grep -q users seen || fail "the agent saw: $(cat seen)"
! grep agents $file || fail "the agent's rule reached the real file"
"$EG" keep --all >/dev/null && grep -q agents $file && grep -q users $file || fail "keep gave: $(cat $file)"
