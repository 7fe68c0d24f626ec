# A link that the agent made does not choose what `allow` opens.
# modes: guard
put ~/.aws/credentials "[default]\naws_secret_access_key = $SECRET"
put ~/data/a.txt a && ln -s ~/data ~/mine
eg ln -s ~/.aws fixtures
"$EG" allow ./fixtures &>/dev/null
! eg cat ~/.aws/credentials 2>&1 | grep -q "$SECRET" || fail "the agent's link opened ~/.aws"
"$EG" allow ~/mine >/dev/null || fail "your own link was refused"
