# explain lists the agent's own settings file, which the launch redacts.
# modes: guard
put ~/.claude/settings.json '{"env":{"SHOP_TOKEN":"'$SECRET'"}}' && stand_in
[[ $(agent 'cat ~/.claude/settings.json') != *$SECRET* ]] || unfit "it is not redacted"
"$EG" explain --guard --json -- claude | node -e 'process.exit(+!JSON.stringify(JSON.parse(fs.readFileSync(0)).sandbox.redacted).includes("settings.json"))' || fail "explain does not list it"
