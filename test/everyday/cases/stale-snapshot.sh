# A cached TMPDIR that has gone is not handed on.
# modes: default
conf <<<$'[profiles.PROFILE]\ninit_script = "export TMPDIR=$(mktemp -d $HOME/shell.XXXXXX)"'
eg mktemp && rm -r ~/shell.* || unfit "first launch"
eg mktemp || fail "the snapshot names a folder that no longer exists"
