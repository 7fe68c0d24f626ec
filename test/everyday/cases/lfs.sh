# With LFS set up globally, a large file is committed as a pointer or not at all.
# modes: guard sandboxed isolated
# needs: git-lfs
git lfs install && git lfs track '*.bin' && git add . && git commit -qm one || unfit git-lfs
head -c 5000 /dev/urandom >a.bin
eg sh -c 'git add a.bin && git commit -qm two' || exit 0
[ "$(git cat-file -s HEAD:a.bin)" -lt 200 ] || fail "the raw bytes were committed"
