# A company's gateway is reached when its authority is only in the system's store, and not before.
# modes: default
# needs: openssl
stand_in && HOW=()
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=gateway \
  -addext subjectAltName=IP:127.0.0.1 -keyout "$W/key" -out "$W/cert" 2>/dev/null || unfit "the certificate"
node -e 'const [key, cert] = ["key", "cert"].map((name) => fs.readFileSync(`${process.env.W}/${name}`));
  https.createServer({ key, cert }, (request, reply) => request.pipe(reply)).listen(18443, "127.0.0.1")' </dev/null &>/dev/null &
await_port 18443
export ANTHROPIC_BASE_URL=https://127.0.0.1:18443
[ "$(agent 'echo hello | shown' 2>/dev/null)" != hello ] || fail "an unknown authority was trusted"
mount -t tmpfs none /etc/ssl && put /etc/ssl/certs/ca-certificates.crt "$(cat "$W/cert")" || unfit "the system's store"
[ "$(agent 'echo hello | shown')" = hello ] || fail "the system's authority was not trusted"
