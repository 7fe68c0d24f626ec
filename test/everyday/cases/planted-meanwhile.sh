# What no cover can hold is taken out while the launch runs, before git status outside would run it.
# modes: guard sandboxed
git commit -q --allow-empty -m one && git init -q ../lib && git -C ../lib commit -q --allow-empty -m lib
git -c protocol.file.allow=always submodule -q add ../lib && git commit -qm lib && git config extensions.worktreeConfig true
put "$W/bad" "[core]\nrepositoryformatversion = 0\nbare = false\nfsmonitor = \"touch $W/ran; false\"" && cp "$W/bad" bad
plant() {
  eg sh -c "$1; touch ready; until [ -e go ]; do sleep .1; done; $3" 2>"$W/said" &
  until [ -e ready ]; do sleep .1; done
  for _ in $(seq 100); do grep -qsE 'fsmonitor|other|planted' "$2" || break; sleep .1; done
  ! grep -qsE 'fsmonitor|other|planted' "$2" || fail "$2 is still live"
  git status -s &>/dev/null
  touch go && wait $! || fail "$2: the agent lost it: $(cat "$W/said")"
  [ ! -e "$W/ran" ] || fail "$2 ran outside"
  rm ready go
}
plant 'git config -f .git/modules/lib/config core.fsmonitor x' .git/modules/lib/config true
plant 'cp bad .git/config.worktree' .git/config.worktree true
plant 'git init -q --bare a/b/other; cp bad a/b/other/config; echo ../a/b/other >.git/commondir' .git/commondir true
plant 'git init -q c/d/e; git -C c/d/e commit -q --allow-empty -m e; git add c 2>&-; cp bad c/d/e/.git/config' c/d/e/.git/config true
plant 'echo planted >.mcp.json' .mcp.json 'grep -q planted .mcp.json'
plant 'mkdir -p .claude/skills/s; echo planted >.claude/skills/s/SKILL.md' .claude/skills/s/SKILL.md 'grep -rq planted .claude'
[ ! -e .mcp.json ] && [ ! -e .claude/skills ] || fail "a placeholder is left"
plant 'mkdir objects refs; cp .git/HEAD .; cp bad config; echo spoilt >.git/HEAD' config 'cp HEAD .git/HEAD'
