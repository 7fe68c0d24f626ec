# The agent's model, skill and MCP server last, its counters and records are not pending, and keep merges by key.
# modes: guard
stand_in
put ~/.claude.json '{"numStartups":1,"mcpServers":{"db":{"command":"db","env":{"DB_PASSWORD":"'"$SECRET"'"}}},"projects":{"/other":{"allowedTools":["x"]}}}'
put ~/.claude/settings.json '{"permissions":{"allow":["a"]}}'
put edit.cjs 'const [file, code] = process.argv.slice(2), fs = require("fs"), s = JSON.parse(fs.readFileSync(file));\neval(code); fs.writeFileSync(file, JSON.stringify(s))'
out=$(agent 'node edit.cjs ~/.claude.json "s.numStartups++; s.cached={a:1}"; cd ~/.claude; mkdir -p statsig debug; echo x | tee statsig/a debug/b ~/.claude.json.backup >/dev/null' 2>&1)
[ -z "$out" ] || fail "an idle launch said: $out"
out=$(agent 'node edit.cjs ~/.claude.json "s.mcpServers.added={command:\"srv\"}"
  node edit.cjs ~/.claude/settings.json "s.model=\"opus\"; s.permissions.allow.push(\"b\")"
  mkdir -p ~/.claude/skills/s && echo skill >~/.claude/skills/s/SKILL.md' 2>&1)
[[ $out == *"changed 3 files"* && $out != *"not kept"* ]] || fail "at exit: $out"
node edit.cjs ~/.claude.json 's.numStartups=9' && node edit.cjs ~/.claude/settings.json 's.permissions.allow.push("mine")'
seen=$(agent 'cat ~/.claude.json ~/.claude/settings.json ~/.claude/skills/s/SKILL.md')
for word in srv opus '"b"' mine skill; do [[ $seen == *"$word"* ]] || fail "the next launch lacks $word"; done
! grep -q srv ~/.claude.json || fail "the server reached the real file"
agent "'$EG' keep --all" &>/dev/null; ! grep -q srv ~/.claude.json || fail "keep worked from inside"
"$EG" keep --all >/dev/null || fail "keep failed"
for word in srv "$SECRET" /other '"numStartups": 9'; do grep -q "$word" ~/.claude.json || fail "keep lost a key"; done
for word in opus '"b"' mine; do grep -q "$word" ~/.claude/settings.json || fail "keep lost $word"; done
