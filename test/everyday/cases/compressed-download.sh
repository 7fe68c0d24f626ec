# A download that its host labels as gzip arrives as the same bytes. One that holds the secret does not show it.
# modes: default
# needs: openssl curl
hosts api.shop.test && bind_shop_key
echo contents | gzip >"$W/small" && head -c 5000000 /dev/urandom | gzip >"$W/large"
echo "$SECRET" | gzip >"$W/early" && (head -c 3000000 /dev/urandom && echo "$SECRET") | gzip >"$W/late"
serve '(request, reply) => reply.writeHead(200, { "content-encoding": "gzip", "content-type": "application/x-gzip" }).end(read(request.url))'
eg curl -s --remote-name-all 'https://api.shop.test/{small,large,early,late}'
cmp small "$W/small" && cmp large "$W/large" || fail "a download changed"
grep -q '^\*\*\*' early || fail "the early secret was not masked"
! (zcat late 2>/dev/null; cat late) | grep -qa "$SECRET" || fail "the late secret arrived"
