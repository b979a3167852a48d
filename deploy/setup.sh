#!/bin/sh
# Installs what `make demo` and `make test` need, and does nothing once it is there.
set -eu
cd "$(dirname "$0")/.."
PYTHON=${PYTHON:-python3}

# Usage: install DEBIAN_PACKAGE HOMEBREW_PACKAGE
install() {
    echo "Installing $1" >&2
    if command -v apt-get >/dev/null; then
        sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        $sudo apt-get update -qq
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1" >/dev/null
    elif command -v brew >/dev/null; then
        brew install "$2"
    else
        echo "Install $1, then run this again." >&2
        exit 1
    fi
}

"$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lacis needs Python 3.11 or later: make PYTHON=...")'
command -v redis-server >/dev/null || command -v valkey-server >/dev/null || install redis-server redis

wanted=$(cat pyproject.toml constraints.txt | cksum)
if [ "$(cat .venv/installed 2>/dev/null)" != "$wanted" ]; then
    "$PYTHON" -c 'import ensurepip' 2>/dev/null || install "$("$PYTHON" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')" python
    echo "Installing lacis in .venv" >&2
    "$PYTHON" -m venv .venv
    .venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
    echo "$wanted" >.venv/installed
fi
