# A text from a bound host keeps its Content-Length, with or without the secret in it, and a gzip download resumes.
# modes: default
# needs: openssl curl
hosts api.shop.test && bind_shop_key
echo "key $SECRET" >"$W/small" && (seq 100000 && echo "$SECRET") >"$W/large" && seq 100000 | gzip >"$W/packed"
serve '({ url, headers }, reply) => {
  const whole = read(url), body = whole.subarray(headers.range ? 1000 : 0);
  const part = { "content-encoding": "gzip", "content-range": `bytes 1000-${whole.length - 1}/${whole.length}` };
  reply.writeHead(headers.range ? 206 : 200, { "content-length": body.length, ...(headers.range && part) }).end(body);
}'
for name in small large; do
  length=$(eg curl -s -o $name -w '%header{content-length}' https://api.shop.test/$name)
  [[ $length == $(wc -c <$name) ]] || fail "$name has the length '$length'"
  ! grep -q "$SECRET" $name || fail "$name shows the secret"
done
# The reader is slow, so curl meets a full pipe, which must make it wait and not fail.
eg curl -s -r 1000- https://api.shop.test/packed | (sleep 1 && cat) | cmp - <(tail -c +1001 "$W/packed") || fail "the download did not resume"
