# Hundreds of .env files are all covered.
# modes: guard sandboxed
for n in $(seq 300); do mkdir "app $n" && echo "API_TOKEN=$SECRET" >"app $n/.env"; done
out=$(eg sh -c 'cat */.env; echo done' 2>&1)
[[ $out == *done && $out != *"$SECRET"* ]] || fail "${out:0:300}"
