# A merge that stops at a conflict leaves the settings as git wrote them, and they are reported.
# modes: sandboxed
mcp() { put .mcp.json "{\n\"a\": $1,\n\"b\": 0,\n\"c\": 0,\n\"d\": $2\n}"; }
put .claude/settings.json '{}' && mcp 0 0 && git add . && git commit -qm one
git switch -qc topic && put .claude/settings.json '{"model":"theirs"}' && mcp 1 0 && git commit -qam two
git switch -q main && put .claude/settings.json '{"model":"ours"}' && mcp 0 2 && git commit -qam three
for command in merge rebase; do
  said=$("$EG" run "${HOW[@]}" -- git $command topic 2>&1)
  grep -q ours .claude/settings.json && grep -q theirs .claude/settings.json || fail "$command lost a side: $said"
  grep -q 1 .mcp.json && grep -q 2 .mcp.json || fail "$command lost a merged file: $said"
  [[ $said == *review*settings.json* ]] || fail "not reported: $said"
  git $command --abort
done
