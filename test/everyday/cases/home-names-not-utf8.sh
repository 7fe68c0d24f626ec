# A Latin-1 name in the home is hidden or searched like any other.
# modes: guard
put ~/$'B\xfcro/taxes.txt' private-document && put ~/$'.caf\xe9rc' 'api_token = '$SECRET
out=$(eg sh -c 'cat ~/B*/taxes.txt ~/.caf*' 2>/dev/null)
[[ $out != *private* && $out != *$SECRET* ]] || fail the agent read: $out
