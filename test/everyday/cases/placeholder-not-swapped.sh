# A bound secret works in a vendor's own header. In a URL or a body it stays a placeholder, and envgate says so.
# modes: default
# needs: openssl curl
hosts api.shop.test && bind_shop_key
serve 'async (request, reply) => reply.end(String(JSON.stringify([request.url, request.headers, String(await request.toArray())]).includes(process.env.SECRET)))'
out=$(said sh -c 'curl -sS -H "DD-APPLICATION-KEY: $SHOP_KEY" https://api.shop.test/')
[[ $out == *true && $out != *placeholder* ]] || fail "$out"
out=$(said sh -c 'curl -sS -d secret=$SHOP_KEY -H "Idempotency-Key: $SHOP_KEY" https://api.shop.test/?key=$SHOP_KEY')
[[ $out == *false*'SHOP_KEY in a URL'*idempotency-key*'SHOP_KEY in a body'* ]] || fail "$out"
