# A value of two lines is masked when the agent's file tool numbers the lines.
# modes: default
put .env "SIGNING_SECRET=\"$SECRET\n$OTHER_SECRET\"" && stand_in
out=$(agent 'cat -n .env | shown')
[[ $out == *SIGNING_SECRET* && $out != *$SECRET* && $out != *$OTHER_SECRET* ]] || fail "the model was sent the value"
