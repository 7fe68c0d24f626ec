# --no-guard steps down one level, to the mask.
# modes: guard
printf '[profiles.default]\nguard = true\n' | conf && put .env STRIPE_KEY=$SECRET && stand_in && HOW=(--no-guard)
[[ $(agent 'shown <.env') == 'STRIPE_KEY=[envgate:'* ]] || fail "the model was sent the key"
