# explain answers for a path, a host and a port, and the command that it names changes the answer.
# modes: guard
put ~/Downloads/a.png picture
ask() { "$EG" explain --guard --allow-host a.example.test "$1" 2>&1 | tr -s ' \n' ' '; }
[[ $(ask ~/Downloads) == *"is hidden"*"envgate allow"* ]] || fail "it does not say that the folder is hidden, and how to show it"
[[ $(ask b.example.test) == *"is refused"*"envgate allow b.example.test"* ]] || fail "no remedy for a host"
[[ $(ask 5432) == *"is refused"*"envgate allow 5432"* ]] || fail "no remedy for a port"
[[ $(ask ~) != *"envgate allow"* ]] || fail "it offers to allow the home"
"$EG" allow ~/Downloads b.example.test 5432 >/dev/null
[[ $(ask ~/Downloads/a.png) == *"is read-only"*"allow --write"* ]] || fail "the allowed folder is not read-only"
[[ $(ask b.example.test) == *"is reachable"* && $(ask 5432) == *"is reachable"* ]] || fail "what is allowed is not reachable"
