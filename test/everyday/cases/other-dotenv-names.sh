# Secrets are kept back in prod.env and .dev.vars as in .env.
# modes: guard sandboxed
for file in .env prod.env .dev.vars; do put $file API_TOKEN=${SECRET}; done
out=$(eg sh -c 'cat .env prod.env .dev.vars; echo ran')
[[ $out == *ran ]] || fail "the command did not run"
[[ $out != *$SECRET* ]] || fail "a secret is readable"
