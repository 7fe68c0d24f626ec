# You replace .env and create credential files during a launch. The agent gets fresh copies, and its own files stay.
# modes: guard
put .gitignore '.env*' && put .env "PORT=3000\nAPI_TOKEN=$SECRET"
eg sh -c 'touch ready; until [ -e go ]; do sleep .1; done; cat .env .env.local api/.env >seen; echo B=2 >>.env
  echo C=3 >>.env.local; sleep 1; echo "OWN_TOKEN=$0" >.env.test; sleep 1; mv .env.test .env.own; sleep 1; cat .env.own >own' "$AGENT_KEY" &
await ready
sed -i s/3000/3500/ .env && sleep .5 && sed -i s/3500/4000/ .env
put .env.local "A=1\nDB_PASSWORD=$OTHER_SECRET" && put api/.env "API_TOKEN=$SECRET"
sleep 2 && touch go && wait
! grep -e "$SECRET" -e "$OTHER_SECRET" seen || fail "a secret is readable"
grep -q PORT=4000 seen && grep -q A=1 seen || fail "the copies are stale: $(cat seen)"
grep -q B=2 .env && grep -q "$SECRET" .env && grep -q C=3 .env.local || fail "an edit was lost"
grep -q "$AGENT_KEY" own || fail "the agent's own file was covered"
