# What the user's own settings run or import is shown read-only. A project's settings open nothing.
# modes: guard
stand_in
put ~/scripts/status.sh "echo status-ran\nexport API_TOKEN=$SECRET" && put ~/scripts/beside.txt private-beside
put ~/scripts/word private-word && put ~/scripts/project.sh private-project
put ~/notes/style.md 'style-read @more.md' && put ~/notes/more.md more-read && put ~/notes/diary.md private-diary
put ~/tools/mcp/package.json '{}' && put ~/tools/mcp/dist/main.js 'require("../lib")'
put ~/tools/mcp/lib.js 'console.log("server-ran")' && put ~/tools/mcp/.env "A_TOKEN=$SECRET"
put ~/.claude/settings.json '{"statusLine":{"command":"sh $HOME/scripts/status.sh $(cat ~/scripts/word) ~/notes"}}'
put ~/.claude/CLAUDE.md 'See @~/notes/style.md and `@~/notes/diary.md`'
put ~/.claude.json "{\"mcpServers\":{\"mine\":{\"command\":\"node\",\"args\":[\"$HOME/tools/mcp/dist/main.js\"]}}}"
put .claude/settings.json '{"statusLine":{"command":"sh ~/scripts/project.sh"}}' && cp .claude/settings.json team.json
put ~/configs/mcp.json '{"mcpServers":{},"note":"flag-read"}'
script='sh ~/scripts/status.sh; node ~/tools/mcp/dist/main.js; echo x >>~/notes/more.md
  cat ~/scripts/* ~/notes/* ~/tools/mcp/.env ~/configs/*'
out=$(agent "$script" --settings team.json --mcp-config ~/configs/mcp.json 2>&1)
for word in status-ran server-ran style-read more-read flag-read; do [[ $out == *$word* ]] || fail "no $word: $out"; done
[[ $out != *private-* && $out != *$SECRET* ]] || fail "too much is shown: $out"
[[ $(cat ~/notes/more.md) == more-read ]] || fail "an import was changed"
"$EG" explain --guard --all -- claude | grep -q 'CLAUDE.md imports it' || fail "explain gives no reason"
