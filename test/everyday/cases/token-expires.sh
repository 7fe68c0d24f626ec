# A bound secret from a command is fetched again after a 401, but not at every one.
# modes: default
# needs: openssl curl
echo -n "$SECRET" >"$W/token"
hosts api.shop.test
serve '(request, reply) => reply.writeHead(request.headers.authorization === String(read("token")) && request.url === "/" ? 200 : 401).end(request.headers.authorization)'
printf '[profiles.PROFILE.secrets]\nSHOP_KEY = { command = ["sh", "-c", "echo >>%s/runs; cat %s/token"], hosts = ["api.shop.test"] }\n' "$W" "$W" | conf
call='curl -fsS -H "Authorization: $SHOP_KEY" https://api.shop.test/'
out=$(eg sh -c "$call && echo -n $OTHER_SECRET >$W/token && { $call || $call; } && ! ${call}never[1-100]" 2>/dev/null) || fail "401 for the rest of the launch"
[[ $out != *$SECRET* && $out != *$OTHER_SECRET* ]] || fail "a reply showed a value"
(($(wc -l <"$W/runs") < 12)) || fail "the command ran $(wc -l <"$W/runs") times"
