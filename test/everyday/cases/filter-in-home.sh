# A git filter whose program is in the home runs, or git stops. Nothing is added unfiltered.
# modes: isolated sandboxed
put ~/tools/strip '#!/bin/sh\nsed s/output//' && chmod +x ~/tools/strip
put .gitattributes '*.nb filter=strip' && put a.nb first && git add . && git commit -qm one
for command in '~/tools/strip' '"$HOME/tools/strip"' "sh $HOME/tools/strip"; do
  git config --global filter.strip.clean "$command"
  put a.nb 'code output'
  said=$("$EG" run "${HOW[@]}" -- git add a.nb 2>&1)
  if [ "$MODE" = isolated ]; then expected='code '; else expected=first; fi
  [ "$(git show :a.nb)" = "$expected" ] || fail "$command: the index has $(git show :a.nb)"
  [ "$MODE" = isolated ] || [[ $said == *"filter.strip is out of reach"* ]] || fail "no warning: $said"
  rm a.nb && eg git checkout -q HEAD a.nb && [ "$(cat a.nb)" = first ] || fail "$command: a checkout fails"
done
[ "$MODE" = sandboxed ] || exit 0
conf <<<$'[profiles.PROFILE.sandbox]\nread = ["~/tools"]'
put a.nb 'code output' && eg git add a.nb && [ "$(git show :a.nb)" = 'code ' ] || fail "sandbox.read does not help"
