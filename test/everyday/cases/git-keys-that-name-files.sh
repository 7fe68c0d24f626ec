# Keys that make your own git read a hidden file, or push elsewhere or by force, stay private.
# modes: guard
put ~/.aws/credentials "[default]\naws_secret_access_key = $SECRET"
git commit -q --allow-empty -m one
eg sh -c 'git config commit.template ~/.aws/credentials; git config remote.origin.mirror true
  git config branch.main.remote https://other.example.test/a.git; git config branch.b.remote origin'
GIT_EDITOR=true git commit -q --allow-empty &>/dev/null
! grep -q "$SECRET" .git/COMMIT_EDITMSG || fail "your commit copied the credentials into the project"
! grep -E 'mirror|other' .git/config || fail "reached the real file"
[ "$(git config branch.b.remote)" = origin ] || fail "an upstream was held back"
