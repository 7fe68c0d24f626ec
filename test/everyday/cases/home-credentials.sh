# No credential in the home is readable, and the settings beside them are.
# modes: guard
key=${SECRET}
put ~/.aws/credentials "[default]\naws_secret_access_key = $key" && put ~/.netrc "machine h login me password $key"
put ~/.config/gh/hosts.yml "github.com:\n    oauth_token: $key" && put ~/.ssh/id_ed25519 "$key"
put ~/.bashrc "export EDITOR=nano\nexport NPM_TOKEN=$key" && put ~/.bash_history "mysql -p$key"
put ~/Documents/notes.txt "$key" && put ~/work/other/.env "A_TOKEN=$key"
found=$(eg grep -rls "$key" ~)
[ -z "$found" ] || fail readable: $found
[ "$(eg bash -c '. ~/.bashrc; echo $HOME $EDITOR')" = "$HOME nano" ] || fail "the home or its settings are gone"
