# An install of thousands of files lasts and is one item, a cache is not pending, and keep follows no link of the agent's.
# modes: guard
mkdir -p ~/.npm-global/lib/node_modules ~/.ssh
eg sh -c 'mkdir -p ~/.cache/x; echo x >~/.cache/x/x; cd ~/.npm-global/lib/node_modules
  for d in $(seq 40); do mkdir -p pkg/$d; (cd pkg/$d; touch $(seq 50)); done; chmod 555 pkg/1; chmod 0 pkg/2/1 pkg/3' 2>/dev/null
[ "$(eg find ~/.npm-global -type f | wc -l)" = 2000 ] || fail "the install did not last"
list=$("$EG" keep)
[[ $list == *"node_modules/pkg/  (2000 files; can run a program)"* && $(wc -l <<<"$list") = 3 ]] || fail "the list: $list"
"$EG" keep ~/.npm-global >/dev/null && [ "$(find ~/.npm-global -type f | wc -l)" = 2000 ] || fail "keep lost files"
begin 'mkdir ~/.both; echo planted >~/.both/authorized_keys' :
eg ln -s .ssh ~/.both 2>/dev/null && finish
"$EG" keep --all &>/dev/null
[ ! -e ~/.ssh/authorized_keys ] || fail "keep followed a link"
