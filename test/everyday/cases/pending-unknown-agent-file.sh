# A file under a name that envgate does not know, in the agent's own folder, is pending like any other.
# modes: guard
stand_in && mkdir -p ~/.claude
agent 'mkdir ~/.claude/agent-memory ~/.claude/statsig; echo a >~/.claude/agent-memory/notes; echo b >~/.claude/statsig/c'
out=$("$EG" keep)
[[ $out == *agent-memory/notes* && $out != *statsig* ]] || fail "$out"
