# gRPC, which speaks only HTTP/2, gets a bound secret swapped in, with its trailers and its errors.
# modes: default guard
# needs: openssl grpcurl
hosts api.shop.test && bind_shop_key
serve '(request, reply) => {
  const headers = { "content-type": "application/grpc" };
  if (request.headers["x-shop-key"] !== process.env.SECRET)
    return reply.stream.respond({ ...headers, "grpc-status": 16 }, { endStream: true });
  reply.writeHead(200, headers).addTrailers({ "grpc-status": 0 });
  request.pipe(reply);
}'
put a.proto 'syntax = "proto3"; message M { string text = 1; } service S { rpc Echo(stream M) returns (stream M); }'
[ "$MODE" = guard ] && HOW+=(--allow-host docs.test)
call() { eg sh -c 'grpcurl -proto a.proto -H "x-shop-key: ${0:-$SHOP_KEY}" -d "{\"text\":\"one\"} {\"text\":\"two\"}" api.shop.test:443 S/Echo' "$1" 2>&1; }
out=$(call '') && [[ $out == *one*two* ]] || fail "$out"
out=$(call wrong); [[ $out == *Unauthenticated* ]] || fail "$out"
