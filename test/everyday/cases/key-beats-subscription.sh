# run warns when an exported key will be billed in place of a saved sign-in.
# modes: default
put ~/.claude/.credentials.json '{"claudeAiOauth":{"accessToken":"made-up"}}'
ANTHROPIC_API_KEY=${SECRET} "$EG" run --agent claude -- true 2>&1 | grep -q ANTHROPIC_API_KEY || fail "nothing was said"
