# The sign grant signs commits and tags with a key in the ssh-agent, and lends no login.
# modes: guard sandboxed isolated
# needs: ssh-keygen ssh-agent
mkdir ~/.ssh && ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id && eval "$(ssh-agent -s -a ~/agent.sock)" >/dev/null && ssh-add -q ~/.ssh/id && rm ~/.ssh/id
echo "pat@example.test $(cat ~/.ssh/id.pub)" >~/.ssh/signers
for setting in gpg.format=ssh 'user.signingkey=~/.ssh/id.pub' commit.gpgsign=true 'gpg.ssh.allowedSignersFile=~/.ssh/signers'; do
  git config --global "${setting%=*}" "${setting#*=}"
done
HOW+=(--grant sign)
out=$(said sh -c 'git commit -q --allow-empty -m one && git tag -sm one v1 && git verify-commit HEAD') || fail "$out"
[[ $out != *"not signed"* ]] || fail "$out"
git verify-commit HEAD 2>/dev/null && git verify-tag v1 2>/dev/null || fail "a signature is not good"
cp ~/.ssh/id.pub key.pub && ! eg ssh-add -T key.pub 2>/dev/null || fail "the key signs anything"
"$EG" audit show --details | grep -q 'sign: tag' || fail "the audit log lacks it"
