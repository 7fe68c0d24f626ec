# A plain run of a known agent is masked, so a withheld key that a start-up file brings back does not reach the model.
# modes: default
put ~/.bashrc "export SHOP_API_TOKEN=$SECRET" && put ~/.profile '. ~/.bashrc' && . ~/.bashrc
stand_in && HOW=()
out=$(agent 'bash -lc "env; cat ~/.bashrc" | shown')
[[ $out == *SHOP_API_TOKEN* && $out != *$SECRET* ]] || fail "the model was sent the key that envgate withheld"
[[ $out != *$AGENT_KEY* ]] || fail "the model was sent the agent's own key"
