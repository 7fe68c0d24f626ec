# A nested repository can be removed or moved inside, and a moved one keeps the settings that you gave it.
# modes: guard
git commit -q --allow-empty -m one && git clone -q . gone && git clone -q . old && git -C old config core.pager less
eg sh -c 'until rm -rf gone 2>&-; do sleep .2; done; mv old new && sleep .5 && git -C new config user.name New' || fail "git failed"
[ ! -e gone ] || fail "it was not removed"
[ "$(git -C new config core.pager) $(git -C new config user.name)" = 'less New' ] || fail "a setting was lost"
