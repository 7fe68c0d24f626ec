# Commands that cut long lines, or show bytes, do not send the model most of a known secret.
# modes: default
stand_in
put .gitignore .env && put .env API_TOKEN=$SECRET
[[ $(agent 'shown <.env') != *${SECRET:0:8}* ]] || unfit "not masked at all"
for command in 'cut -c1-43 .env' 'od -An -c .env' 'od -An -tx1z .env'; do
  seen=$(agent "$command | shown" | sed 's/.*>\(.*\)<$/\1/' | tr -d ' \n')
  [[ $seen != *${SECRET:3:14}* ]] || sent+="$command; "
done
[ -z "${sent:-}" ] || fail "the model is sent the secret by: $sent"
