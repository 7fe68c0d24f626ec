# A folder that the user adds to the agent is writable, without its credentials or its git hooks.
# modes: guard sandboxed
put ~/work/lib/a.txt hello && put ~/work/lib/.env "A_TOKEN=$SECRET" && git init -q ~/work/lib
put ~/work/other/a.txt unnamed && put ~/.ssh/id_rsa "$SECRET" && put ~/linked/a.txt behind && ln -s ~/linked link
put ~/bin/claude '#!/bin/bash\nwhile [ "$1" != -p ]; do shift; done; eval "$2"' && chmod +x ~/bin/claude
export PATH=~/bin:$PATH
script="cat ../lib/a.txt ../lib/.env ../other/a.txt $HOME/.ssh/id_rsa link/a.txt
  echo x >../lib/b.txt; echo x >../lib/.git/hooks/pre-commit"
out=$(said claude -p "$script" --add-dir ../lib ~ ~/.ssh link ~/.cache/envgate)
[[ $out == *hello* && -e ../lib/b.txt ]] || fail "the folder is not there, or not writable: $out"
[[ $out != *$SECRET* && $out != *unnamed* && $out != *behind$'\n'* ]] || fail "more than the folder is shown: $out"
[[ ! -e ../lib/.git/hooks/pre-commit ]] || fail "a hook was written"
[[ $out == *"whole home"* ]] || fail "the refusal of the home is not said: $out"
