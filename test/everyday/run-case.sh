# Runs one case: bash run-case.sh CASE. The test starts it in private namespaces, in which it is root, with these variables:
#
#   EG                    envgate
#   MODE                  guard, or the name of a profile
#   W                     an empty folder, which will hold the home
#   SECRET, OTHER_SECRET  made-up values
#   AGENT_KEY             a third, which stand_in exports as the agent's own key
#
# The case starts in ~/work/app, a new repository, and passes unless it calls fail or unfit from helpers.sh.
set -uo pipefail

case $MODE in guard) HOW=(--guard) ;; *) HOW=(-p "$MODE") ;; esac

HERE=$(dirname "$0")
. "$HERE/helpers.sh"

export HOME=$W/home/dev USER=root SHELL=/bin/bash GIT_CONFIG_NOSYSTEM=1
mkdir -p ~/work/app && cd ~/work/app || unfit "the home"
ip link set lo up || unfit loopback
# Some programs ask the user database for the home.
echo "root:x:0:0::$HOME:/bin/bash" >"$W/passwd" && mount --bind "$W/passwd" /etc/passwd || unfit /etc/passwd
put ~/.gitconfig '[user]\nname = Pat Example\nemail = pat@example.test\n[init]\ndefaultBranch = main'
eg true || fail "envgate launches nothing in this mode"
git init -q .

. "$1"
exit 0
