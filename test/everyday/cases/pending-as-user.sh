# Pending changes work for a user who is not root, whose rights the agent can take from its own files.
# modes: guard
# needs: setpriv root tar
echo 'dev:x:1000:1000::/home/dev:/bin/bash' >>"$W/passwd" && chmod 755 "$W"
for name in work-in-the-home moved-out-of-project pending-global-install pending-deletions; do
  home=$W/home/$name && mkdir -p "$home/work/app" && cd "$home/work/app" && chown -R 1000:1000 "$W/home"
  mkdir "$W/$name" && chown 1000:1000 "$W/$name"
  setpriv --reuid 1000 --regid 1000 --clear-groups env USER=dev HOME="$home" W="$W/$name" \
    bash -c 'HOW=(--guard); . "$0/helpers.sh"; git init -q .; . "$0/cases/$1.sh"; exit 0' "$HERE" "$name" || fail "in $name"
done
