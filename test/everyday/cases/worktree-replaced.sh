# A worktree that is added where another one was still works after the exit.
# modes: sandboxed
put .gitignore .worktrees && git add . && git commit -qm one
git worktree add -q .worktrees/first && git worktree move .worktrees/first .worktrees/x
eg sh -c 'git worktree remove .worktrees/x && git worktree add -q .worktrees/x -b second' || fail "git failed"
[ "$(git -C .worktrees/x branch --show-current)" = second ] || fail "the new worktree is broken"
eg sh -c 'git clone -q . other && git -C other worktree add -q ../y &&
  echo "$PWD/.worktrees/x/.git" >other/.git/worktrees/y/gitdir && cp y/.git .worktrees/x/.git' || fail "git failed"
[ "$(git -C .worktrees/x branch --show-current)" = second ] || fail "it now belongs to another repository"
