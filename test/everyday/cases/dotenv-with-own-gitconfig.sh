# GIT_CONFIG_GLOBAL does not make .env unreadable.
# modes: guard sandboxed
put .env API_TOKEN=${SECRET}
GIT_CONFIG_GLOBAL=~/.gitconfig eg cat .env >/dev/null || fail "cat .env failed"
