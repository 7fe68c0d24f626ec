# Under the allowlist the command reaches its own server by each usual name, through the proxy too, and none outside.
# modes: guard
# needs: curl
node -e 'http.createServer((_, reply) => reply.end("outside")).listen(4000)' &
await_port 4000
HOW+=(--allow-host docs.example.test)
out=$(eg bash -c 'node -e "http.createServer((_, reply) => reply.end(\"own \")).listen(3000)" &
  until (: </dev/tcp/127.0.0.1/3000) 2>/dev/null; do sleep .1; done
  for host in 0.0.0.0 "[::1]" localhost; do curl -sg http://$host:3000/; curl -sg --noproxy "" http://$host:3000/; done
  curl -sp --noproxy "" http://0.0.0.0:3000/; curl -s --http2 -d a --noproxy "" http://0.0.0.0:3000/
  curl -s --noproxy "" http://0.0.0.0:4000/' 2>&1)
[[ $out == "own own own own own own own own envgate: "*"not allowed"* ]] || fail "$out"
