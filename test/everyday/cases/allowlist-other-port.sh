# A client that tries an allowed host on a port that is not allowed is told how to allow it.
# modes: guard
HOW+=(--allow-host db.example.test)
out=$(said bash -c ': </dev/tcp/db.example.test/5432')
[[ $out == *"envgate allow db.example.test:PORT"* ]] || fail "$out"
