# The doctor does not say that the agent can read a ~/.claude.json whose token the guard takes out.
# modes: guard
put ~/.claude.json '{"mcpServers":{"s":{"command":"true","env":{"SLACK_BOT_TOKEN":"'$SECRET'"}}}}'
put ~/.local/bin/claude '#!/bin/sh\ncat ~/.claude.json' && chmod +x ~/.local/bin/claude && PATH=~/.local/bin:$PATH
[[ $(eg claude) != *$SECRET* ]] || unfit "the token really is shown"
[[ $("$EG" doctor --guard -- claude 2>&1) != *'can read ~/.claude.json'* ]] || fail "false alarm: an agent can read ~/.claude.json"
