# A client that knows no proxy reaches an allowed name or address on its allowed port, and nothing else.
# modes: guard sandboxed
printf '127.0.0.1 localhost\n10.20.30.40 db.corp.test other.corp.test a.wild.test\n' >"$W/hosts" && mount --bind "$W/hosts" /etc/hosts
ip address add 10.20.30.40/32 dev lo && ip address add 10.20.30.41/32 dev lo || unfit "the addresses"
node -e 'for (const port of [5432, 6379]) net.createServer((socket) => socket.on("error", () => {}).end("ready\n")).listen(port)' &
await_port 6379
HOW+=(--allow-host 'db.corp.test:5432,10.20.30.41:6379,*.wild.test:5432')
out=$(said bash -c 'for to in "$@"; do grep -s . </dev/tcp/$to || echo no; done 2>/dev/null' - db.corp.test/5432 \
  10.20.30.41/6379 db.corp.test/6379 other.corp.test/5432 10.20.30.40/5432 a.wild.test/5432)
[ "$(grep -v ^envgate <<<"$out" | xargs)" = 'ready ready no no no no' ] || fail "$out"
[[ $out == *refused*other.corp.test*a.wild.test* ]] || fail "the refusals were not listed: $out"
