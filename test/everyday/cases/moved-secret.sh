# "Move the key from .env to .env.local": the only copy of the key survives.
# modes: default
stand_in
put .gitignore '.env*' && put .env "PORT=3000\nAPI_TOKEN=$SECRET"
out=$(agent 'text=$(shown <.env) && grep TOKEN <<<"$text" >.env.local && grep PORT <<<"$text" >.env' 2>&1)
grep -rqs $SECRET ~ || fail "the key is nowhere on disk; envgate said: ${out:-nothing}"
