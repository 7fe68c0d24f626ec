# A private scope keeps its registry, and ignore-scripts holds, without the token.
# modes: guard sandboxed isolated
# needs: npm
put ~/.npmrc "@acme:registry=http://127.0.0.1:4873/\n//127.0.0.1:4873/:_authToken=${SECRET}\nignore-scripts=true"
out=$(eg sh -c 'npm config get @acme:registry ignore-scripts; cat "$(npm config get userconfig)"' 2>&1)
[[ $out == *4873* && $out == *ignore-scripts=true* ]] || fail "the settings were lost"
[[ $out != *$SECRET* ]] || fail "the token came along"
