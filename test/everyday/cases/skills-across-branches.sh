# git inside can switch, add and remove tracked skills and hooks, and the real project is clean afterwards.
# modes: guard sandboxed
put a 1 && git add . && git commit -qm one && git branch bare
put .claude/skills/a/SKILL.md one && put .githooks/pre-push one && git add . && git commit -qm skills && git config core.hooksPath .githooks
git switch -qc other && put .claude/skills/b/SKILL.md two && put .githooks/pre-push two && git rm -qr .claude/skills/a
git add . && git commit -qm two && git switch -q main
for script in 'git switch -q other' 'echo new >.claude/skills/c.md; echo {} >.mcp.json; sleep 1; git add -A; git commit -qm new' \
  'git switch -q bare' 'git switch -q other; sleep 1; git switch -q main'; do
  eg sh -ec "$script" 2>"$W/said" || fail "$script: $(xargs <"$W/said")"
  [ -z "$(git status -s)" ] || fail "$script: $(git status -s | xargs)"
done
