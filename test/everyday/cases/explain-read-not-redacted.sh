# explain does not call a file redacted when sandbox.read shows it with its token.
# modes: guard
put ~/.kube/config 'apiVersion: v1\nkind: Config\nusers:\n- name: pat\n  user:\n    token: '$SECRET
printf '[profiles.PROFILE.sandbox]\nread = ["~/.kube"]\n' | conf
[[ $(eg cat ~/.kube/config) == *$SECRET* ]] || exit 0
! "$EG" explain --guard | grep 'redacted.*\.kube/config' || fail "explain says redacted, and the command reads the token"
