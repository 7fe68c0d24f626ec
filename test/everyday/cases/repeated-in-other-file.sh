# A file that repeats a secret is read and written back, and keeps the value.
# modes: default guard
put .env DB_PASSWORD=$SECRET && put compose.yml "db:\n  POSTGRES_PASSWORD: $SECRET" && stand_in
agent 'text=$(shown <compose.yml) && printf "%s\n  port: 1\n" "$text" >compose.yml'
grep -q "POSTGRES_PASSWORD: $SECRET" compose.yml && grep -q port: compose.yml || fail $(cat compose.yml)
