# The mask knows every file that the guard knows, such as one that .bashrc sources.
# modes: default
put ~/.bashrc '. ~/dotfiles/work.sh' && put ~/dotfiles/work.sh 'export WORK_TOKEN='$SECRET && stand_in
[[ $(agent 'cut -d= -f2 ~/dotfiles/work.sh | shown') != *$SECRET* ]] || fail "the model was sent the token"
