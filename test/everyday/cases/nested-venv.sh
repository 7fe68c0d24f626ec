# uv finds the interpreter of a venv one folder down, and does not rebuild the venv.
# modes: guard sandboxed
# needs: uv /usr/bin/python3
python=$(realpath /usr/bin/python3) prefix=~/.local/share/uv/python/made-up
mkdir -p $prefix/{bin,lib} && cp "$python" $prefix/bin/ && cp -RP "/usr/lib/${python##*/}" $prefix/lib/
put backend/pyproject.toml '[project]\nname = "b"\nversion = "0"\nrequires-python = ">=3.8"'
(cd backend && uv sync -q --offline -p "$prefix/bin/${python##*/}" && touch .venv/mark) || unfit uv
eg sh -c 'cd backend && uv run --offline python -V' || fail "uv run failed"
[ -e backend/.venv/mark ] || fail "the venv was deleted and rebuilt"
