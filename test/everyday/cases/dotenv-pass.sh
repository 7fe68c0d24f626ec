# --pass lets that one key of a .env through.
# modes: guard sandboxed
put .env "DATABASE_URL=postgres://app:${OTHER_SECRET}@localhost/app\nSTRIPE_KEY=${SECRET}"
out=$("$EG" run -q "${HOW[@]}" --pass DATABASE_URL -- node --env-file=.env -p 'JSON.stringify(process.env)')
[[ $out == *$OTHER_SECRET* && $out != *$SECRET* ]] || fail "want DATABASE_URL alone"
