# With a syntax error in Claude's settings, a mask that was asked for refuses the launch. The default says that it is off.
# modes: default
stand_in && put ~/.claude/settings.json '{"model": "a" "b"'
out=$(said claude -p 'touch started')
[[ $out == *settings.json*--no-mask* && ! -e started ]] || fail "with --mask: $out"
HOW=()
out=$(said claude -p 'touch started')
[[ $out == *'not masked'*settings.json* && -e started ]] || fail "by default: $out"
