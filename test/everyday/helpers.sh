# The functions that a case can call. run-case.sh sets the variables.

fail() { echo "$*"; exit 1; }
unfit() { fail "cannot be set up: $*"; }

# eg COMMAND... runs the command through envgate. `said` also prints what envgate says.
eg() { "$EG" run -q "${HOW[@]}" -- "$@"; }
said() { "$EG" run "${HOW[@]}" -- "$@" 2>&1; }

# conf saves its input as envgate's configuration, with this mode's profile in place of PROFILE.
conf() { mkdir -p ~/.config/envgate && sed "s/PROFILE/${MODE/guard/default}/" >~/.config/envgate/config.toml; }

# put FILE TEXT
put() { mkdir -p "$(dirname "$1")" && printf '%b\n' "$2" >"$1"; }

# retry COMMAND... tries the command until it succeeds. It gives up in time for the case to say what was missing.
retry() {
  for _ in $(seq 600); do
    "$@" && return
    sleep .1
  done
  false
}
is_listening() { (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# await FILE, await_port PORT
await() { retry test -e "$1" || fail "$1 never appeared"; }
await_port() { retry is_listening "$1" || unfit "nothing listens on port $1"; }

# After stand_in, `agent SCRIPT` runs SCRIPT as claude, under the guard or else the mask.
# In SCRIPT, `COMMAND | shown` sends the output to a mock model, and prints it as the model saw it.
stand_in() {
  [ "$MODE" = guard ] || HOW+=(--mask)
  put ~/bin/claude '#!/bin/bash\nwhile [ $# -gt 1 ] && [ "$1" != -p ]; do shift; done; eval "$2"'
  cp "$HERE/shown.cjs" ~/bin/shown && chmod +x ~/bin/claude ~/bin/shown
  node -e 'http.createServer((request, reply) => request.pipe(reply)).listen(18080, "127.0.0.1")' </dev/null &>/dev/null &
  # So that a case's `wait` does not wait for the mock.
  disown
  await_port 18080
  export PATH=~/bin:$PATH ANTHROPIC_API_KEY=$AGENT_KEY ANTHROPIC_BASE_URL=http://127.0.0.1:18080
  agent() { eg claude -p "$@"; }
  [ "$(agent 'echo hello | shown')" = hello ] || unfit "the stand-in"
}

# `begin BEFORE AFTER [PROGRAM...]` runs BEFORE in a launch, which then waits. `finish` lets it run AFTER and end.
# All that the launch printed is in $W/said.
begin() {
  local script="$1; touch .ready; until [ -e .go ]; do sleep .1; done; $2"
  shift 2
  (($#)) || set -- sh -c
  said "$@" "$script" >"$W/said" &
  launch=$!
  await .ready
}
finish() {
  touch .go && wait "$launch"
  rm -f .ready .go
}

# hosts NAME... gives the case an /etc of its own, where these names lead to loopback and their certificate is trusted.
hosts() {
  echo "127.0.0.1 localhost $*" >"$W/hosts" && mount --bind "$W/hosts" /etc/hosts || unfit /etc/hosts
  local make=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1) names=${*/#/DNS:}
  mkdir "$W/certs" && "${make[@]}" -subj /CN=made-up -keyout "$W/ca.key" -out "$W/certs/ca-certificates.crt" 2>/dev/null
  "${make[@]}" -subj /CN=host -keyout "$W/key" -out "$W/cert" -CA "$W/certs/ca-certificates.crt" -CAkey "$W/ca.key" \
    -addext basicConstraints=CA:FALSE -addext "subjectAltName=${names// /,}" 2>/dev/null || unfit "the certificate"
  mount --bind "$W/certs" /etc/ssl/certs || unfit "the system's store"
}

# Java has a store of its own. Call it after `hosts`.
trust_in_java() {
  mkdir "$W/certs/java" && keytool -importcert -noprompt -file "$W/certs/ca-certificates.crt" -storetype JKS \
    -keystore "$W/certs/java/cacerts" -storepass changeit &>/dev/null || unfit keytool
}

# `serve HANDLER [MORE]` answers HTTPS at those names. In both, `read(name)` reads a file of $W.
serve() {
  node -e "const read = (name) => fs.readFileSync(process.env.W + '/' + name);
    const server = http2.createSecureServer({ key: read('key'), cert: read('cert'), allowHTTP1: true }, $1);
    ${2:-}; server.listen(443, '127.0.0.1')" </dev/null &>/dev/null &
  disown
  await_port 443
}

# Binds $SECRET to api.shop.test as SHOP_KEY.
bind_shop_key() {
  export SHOP_KEY=$SECRET
  printf '[profiles.PROFILE.secrets]\nSHOP_KEY = { env = "SHOP_KEY", hosts = ["api.shop.test"] }\n' | conf
}

CLIENTS=/var/tmp/envgate-extras/clients/node_modules
