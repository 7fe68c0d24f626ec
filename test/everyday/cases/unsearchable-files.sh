# A credential file is hidden or redacted in any encoding, at any size, and behind a link.
# modes: guard sandboxed
put config/secrets.json '{"api_token": "Plain'$SECRET'"}'
echo '{"api_token": "Wide'$SECRET'"}' | iconv -t UTF-16 >secrets.json
put config/npm.conf //r.test/:_authToken=Link$SECRET && ln -s config/npm.conf .npmrc
node -p 'JSON.stringify({ api_token: "Large'$SECRET'", pad: Array(150000).fill("abc def") })' >credentials.json
read=$(eg cat config/secrets.json secrets.json .npmrc credentials.json 2>&1 | tr -d '\0' | grep -aoE "[A-Z][a-z]+$SECRET")
[ -z "$read" ] || fail readable: $read
