# A program from pip install --user finds its modules.
# modes: guard
# needs: /usr/bin/python3
PATH=~/.local/bin:$PATH && put "$(python3 -m site --user-site)/madeup.py" 'print("ok")'
put ~/.local/bin/madeup '#!/usr/bin/python3\nimport madeup' && chmod +x ~/.local/bin/madeup
[ "$(eg madeup)" = ok ] || fail "its module is missing"
