# The sign grant signs with the user's own gpg key, and signs nothing but commits and tags.
# modes: guard
# needs: gpg
for who in 'Pat Example <pat@example.test>' 'Release <release@example.test>'; do
  gpg --batch -q --passphrase '' --quick-generate-key "$who" ed25519 2>/dev/null || unfit "the key"
done
git config --global commit.gpgsign true && HOW+=(--grant sign)
out=$(said sh -c 'git commit -q --allow-empty -Srelease@example.test -m one && git verify-commit HEAD') || fail "$out"
[[ $(git log -1 --format='%G? %GS') == 'G Pat Example'* ]] || fail "the command chose the key"
out=$(said sh -c 'echo "a release" | "$(git config gpg.program)" --status-fd=2 -bsau pat') && fail "any text is signed"
[[ $out == *"only commits and tags"* && $out != *SIGNATURE* ]] || fail "$out"
