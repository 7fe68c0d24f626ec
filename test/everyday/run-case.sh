# Runs one case: bash run-case.sh CASE. The test starts it as root in private namespaces, with these variables:
#
#   EG                    envgate
#   MODE                  guard, or the name of a profile
#   W                     an empty folder, which will hold the home
#   SECRET, OTHER_SECRET  made-up values
#
# The case starts in ~/work/app, a new repository, and passes unless it calls fail or unfit.
set -uo pipefail

case $MODE in guard) HOW=(--guard) ;; *) HOW=(-p "$MODE") ;; esac

fail() { echo "$*"; exit 1; }
unfit() { fail "cannot be set up: $*"; }
# eg COMMAND... runs the command through envgate.
eg() { "$EG" run -q "${HOW[@]}" -- "$@"; }
# conf saves its input as envgate's configuration, with this mode's profile in place of PROFILE.
conf() { mkdir -p ~/.config/envgate && sed "s/PROFILE/${MODE/guard/default}/" >~/.config/envgate/config.toml; }
# put FILE TEXT
put() { mkdir -p "$(dirname "$1")" && printf '%b\n' "$2" >"$1"; }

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
