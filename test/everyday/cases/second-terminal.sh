# What you do in another terminal stays and reaches the agent. What the agent adds meanwhile stays inside, and lasts.
# modes: guard
put .claude/settings.json '{}' && put .claude/skills/old/SKILL.md old && git add . && git commit -qm one
git remote add origin https://old.example.test/app.git
inside='git config core.sshCommand planted; git config user.name Agent; echo planted >.git/hooks/pre-push
  mkdir .claude/skills/new; echo planted >.claude/skills/new/SKILL.md; touch ready; until [ -e go ]; do sleep .1; done
  until git config remote.origin.url | grep -q new && [ -e .git/hooks/post-merge ]; do sleep .1; done
  until grep -q mine .claude/settings.local.json; do sleep .1; done; until git config core.sshCommand >seen; do sleep .1; done'
timeout 60 "$EG" run --guard -- sh -ec "$inside" 2>"$W/said" &
until [ "$(git config user.name)" = Agent ] && [ -e ready ]; do sleep .1; kill -0 $! || fail "$(xargs -d "\n" <"$W/said")"; done
! grep -rq planted .git/config .git/hooks .claude || fail "it is in the real files"
git remote set-url origin https://new.example.test/app.git && git config core.hooksPath .husky/_ && git config core.editor mine
put .husky/_/pre-commit mine && put .git/hooks/post-merge mine && put .claude/skills/mine/SKILL.md mine
put .claude/draft '{"permissions":{"allow":["mine"]}}' && mv .claude/draft .claude/settings.local.json
put .claude/settings.json '{"model":"mine"}'
touch go && wait $! || fail "the agent never saw your changes: $(xargs -d "\n" <"$W/said")"
[ "$(cat seen)" = planted ] || fail "the agent lost its own key"
[ "$(git config core.hooksPath) $(git config core.editor)" = '.husky/_ mine' ] || fail "a key was undone: $(xargs -d "\n" <"$W/said")"
for file in .husky/_/pre-commit .git/hooks/post-merge .claude/{skills/mine/SKILL.md,settings.json,settings.local.json}; do
  grep -q mine $file || fail "$file was undone"
  grep -q "review.*$file" "$W/said" || fail "$file was not named: $(xargs -d "\n" <"$W/said")"
done
! grep -rq planted .git/config .git/hooks .claude || fail "it is in the real files after the exit"
later=$(eg sh -c 'git config core.sshCommand; cat .git/hooks/pre-push .claude/skills/new/SKILL.md' | xargs)
[ "$later" = 'planted planted planted' ] || fail "a later launch sees: $later"
! "$EG" run -q -p sandboxed -- grep -rq planted .git/config .git/hooks .claude || fail "sandboxed sees it"
