#!/bin/sh
# Builds envgate in the Action's own checkout, and prepares a GitHub-hosted runner for the guard.
set -eu
cd "$GITHUB_ACTION_PATH"

if [ ! -d dist ]; then
  npm ci --include=dev --ignore-scripts --no-audit --no-fund --no-update-notifier
  node scripts/build.mjs
fi

# Such a runner is thrown away after the job. Any other machine is its owner's to change.
if [ "$ENVGATE_CI_LEVEL ${RUNNER_ENVIRONMENT-} ${RUNNER_OS-}" = "guard github-hosted Linux" ] && command -v sudo >/dev/null; then
  if ! command -v bwrap >/dev/null; then
    echo "envgate: installing bubblewrap for the guard"
    sudo apt-get -qq update
    sudo apt-get -qq install -y bubblewrap
  fi
  if [ "$(sysctl -n kernel.apparmor_restrict_unprivileged_userns 2>/dev/null)" = 1 ]; then
    echo "envgate: allowing user namespaces, which bubblewrap needs"
    sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
  fi
fi
