# The path by which the user entered the project exists inside.
# modes: guard sandboxed
# needs: /usr/bin/python3
mount -t tmpfs disk /mnt && mkdir -p /mnt/code/p && ln -s /mnt/code ~/code && cd ~/code/p && git init -q . || unfit mount
python3 -m venv --without-pip ~/code/p/.venv
put .venv/bin/tool "#!$HOME"'/code/p/.venv/bin/python\nprint("ok")' && chmod +x .venv/bin/tool
[ "$(eg .venv/bin/tool)" = ok ] || fail "~/code/p does not exist inside"
