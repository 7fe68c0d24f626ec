# A cut-off ~/.claude.json does not stall a launch.
# modes: isolated
# needs: /usr/bin/python3
python3 -c 'import json; print(json.dumps({"a": json.dumps([{"k": "v"}] * 20000)})[:-20])' >~/.claude.json
timeout -s KILL 10 "$EG" run -q "${HOW[@]}" --agent claude -- true
status=$?
[ $status = 0 ] || fail "exit $status, where 137 means still running after 10 s"
