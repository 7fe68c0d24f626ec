# Two values that one key has had do not share a mask.
# modes: default
stand_in && put .env STRIPE_KEY=$SECRET && put ../live STRIPE_KEY=$OTHER_SECRET
put ../both "TEST_KEY=$SECRET\nSTRIPE_KEY=$OTHER_SECRET"
agent 'shown <.env; cp ../live .env; shown <.env; cp ../both .env; shown <.env >../s; sed s/^STRIPE_KEY/STRIPE_SECRET/ ../s >.env'
grep -q STRIPE_SECRET=$OTHER_SECRET .env || fail the live key is lost: $(cat .env)
