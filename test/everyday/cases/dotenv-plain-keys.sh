# The plain keys of a .env stay, and the real file is unchanged whatever is written.
# modes: guard
put .env "# local\nPORT=3000\nSTRIPE_KEY=\"$SECRET\"" && cp .env "$W/before"
out=$(eg sh -c 'cat .env; cp .env copy; cat copy >.env' 2>&1)
[[ $out == *PORT=3000* && $out != *$SECRET* ]] || fail "want PORT alone"
cmp -s .env "$W/before" || fail "the real .env was overwritten"
