# keep says so when the difference withholds text that the agent wrote.
# modes: guard
put ~/.bashrc "export A_TOKEN=$SECRET"
eg sh -c 'echo "alias l=ls" >>~/.bashrc; echo "export B_PASSWORD=$1;reboot" >~/.profile' - "$OTHER_SECRET" 2>/dev/null
[[ $("$EG" keep --diff ~/.profile) == *"can hide a command"* ]] || fail "a command was hidden in silence"
[[ $("$EG" keep --diff ~/.bashrc) != *"can hide a command"* ]] || fail "your own secret was doubted"
